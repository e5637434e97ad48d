using System.Collections.Generic;

namespace Retick
{
    /// <summary>What to draw, already predicted and interpolated, and the news of the last update.</summary>
    public sealed class World
    {
        internal long Frames;
        private readonly Channel[] channels;
        private readonly int components;
        private readonly Dictionary<ulong, Entity> byId = new Dictionary<ulong, Entity>();
        private readonly Roster all = new Roster();
        private readonly List<Entity> appeared = new List<Entity>(), vanished = new List<Entity>();
        private readonly List<Replacement> replaced = new List<Replacement>();
        private readonly List<ulong> replacers = new List<ulong>();
        private readonly List<Correction> corrections = new List<Correction>();
        private readonly List<Shot> shots = new List<Shot>();
        // The records of an entity's components follow that of its state.
        private Entity current;
        private string lastWeapon;

        internal World(Schema schema)
        {
            channels = schema.OpenChannels();
            components = schema.Components;
        }

        public Items<Entity> Entities => new Items<Entity>(all.Entities);

        /// <summary>Returns null for an id that is not in the world.</summary>
        public Entity Find(ulong id)
        {
            Entity entity;
            return byId.TryGetValue(id, out entity) ? entity : null;
        }

        public Items<Entity> Having<T>() where T : struct, IComponent => new Items<Entity>(((Column)channels[default(T).Id]).Having.Entities);

        public Items<Entity> Appeared => new Items<Entity>(appeared);

        public Items<Entity> Vanished => new Items<Entity>(vanished);

        public Items<Replacement> Replaced => new Items<Replacement>(replaced);

        public Items<T> Events<T>() where T : struct, IEvent => new Items<T>(((EventList<T>)channels[default(T).Id]).Values);

        /// <summary>The cues to play now. None comes twice.</summary>
        public Items<Cue<T>> Cues<T>() where T : struct, ICue => new Items<Cue<T>>(((CueList<T>)channels[default(T).Id]).Played);

        /// <summary>Cues that were played by prediction, and did not happen on the server.</summary>
        public Items<Cue<T>> CancelledCues<T>() where T : struct, ICue => new Items<Cue<T>>(((CueList<T>)channels[default(T).Id]).Cancelled);

        public Items<Correction> Corrections => new Items<Correction>(corrections);

        public Items<Shot> Shots => new Items<Shot>(shots);

        internal void BeginFrame()
        {
            Frames++;
            appeared.Clear();
            vanished.Clear();
            replaced.Clear();
            replacers.Clear();
            corrections.Clear();
            shots.Clear();
            foreach (var channel in channels) channel?.BeginFrame();
        }

        internal void Take(ref Record record, Codec codec)
        {
            switch (record.Kind)
            {
                case Native.Kind.Appeared:
                    Add(new Entity(this, record.Entity, components));
                    break;
                case Native.Kind.Vanished:
                    Remove(byId[record.Entity]);
                    break;
                case Native.Kind.Replaced:
                    replaced.Add(new Replacement { Predicted = Find(codec.UInt64At(record.At)) });
                    replacers.Add(record.Entity);
                    break;
                case Native.Kind.State:
                    (current = byId[record.Entity]).ReadState(codec, record.At);
                    break;
                case Native.Kind.Component:
                case Native.Kind.Pose:
                case Native.Kind.Removed:
                case Native.Kind.Event:
                case Native.Kind.Cue:
                case Native.Kind.CueCancelled:
                    channels[record.Type].Take(ref record, codec, current);
                    break;
                case Native.Kind.Correction:
                    var correction = new Correction { Entity = record.Entity };
                    codec.Copy(ref correction.Distance, record.At);
                    codec.Copy(ref correction.Teleport, record.At + 4);
                    corrections.Add(correction);
                    break;
                case Native.Kind.Shot:
                    codec.ReadCString(ref lastWeapon, record.At + 24);
                    var shot = new Shot { Weapon = lastWeapon };
                    codec.Copy(ref shot.From, record.At);
                    codec.Copy(ref shot.Move, record.At + 12);
                    shots.Add(shot);
                    break;
            }
        }

        // The server's entity of a replacement comes later in the frame than the predicted one goes.
        internal void EndFrame()
        {
            for (var i = replaced.Count - 1; i >= 0; i--)
            {
                replaced[i] = new Replacement { Predicted = replaced[i].Predicted, Entity = Find(replacers[i]) };
                if (replaced[i].Predicted == null || replaced[i].Entity == null) replaced.RemoveAt(i);
            }
        }

        private void Add(Entity entity)
        {
            byId[entity.Id] = entity;
            all.Add(entity, entity.Place);
            appeared.Add(entity);
        }

        private void Remove(Entity entity)
        {
            byId.Remove(entity.Id);
            all.Remove(entity.Place);
            for (var i = 0; i < components; i++)
            {
                if (entity.Components[i] != null) ((Column)channels[i]).Having.Remove(entity.Components[i]);
            }
            vanished.Add(entity);
        }
    }
}
