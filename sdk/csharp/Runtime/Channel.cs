using System.Collections.Generic;

namespace Retick
{
    // One record of a frame, whose payload the codec holds from At on.
    internal struct Record
    {
        public Native.Kind Kind;
        public int Type, At;
        public ulong Entity;
    }

    // A channel takes the records of one of the game's types.
    internal abstract class Channel
    {
        // The entity is the one whose state came last.
        public abstract void Take(ref Record record, Codec codec, Entity entity);

        public virtual void BeginFrame() { }
    }

    // An entity's place in a list, so that it can leave without a search.
    internal class Slot
    {
        public Entity Entity;
        public int Index;
        public long ChangedIn;
    }

    internal sealed class Slot<T> : Slot
    {
        public T Value = default(T);
    }

    internal sealed class Roster
    {
        public readonly List<Entity> Entities = new List<Entity>();
        private readonly List<Slot> slots = new List<Slot>();

        public void Add(Entity entity, Slot slot)
        {
            slot.Entity = entity;
            slot.Index = slots.Count;
            slots.Add(slot);
            Entities.Add(entity);
        }

        public void Remove(Slot slot)
        {
            var last = slots[slots.Count - 1];
            last.Index = slot.Index;
            slots[slot.Index] = last;
            Entities[slot.Index] = last.Entity;
            slots.RemoveAt(slots.Count - 1);
            Entities.RemoveAt(Entities.Count - 1);
        }
    }

    internal abstract class Column : Channel
    {
        public readonly Roster Having = new Roster();
    }

    internal sealed class Column<T> : Column where T : struct, IComponent
    {
        public override void Take(ref Record record, Codec codec, Entity entity)
        {
            var slot = (Slot<T>)entity.Components[record.Type];
            if (record.Kind == Native.Kind.Removed)
            {
                Having.Remove(slot);
                entity.Components[record.Type] = null;
                return;
            }
            if (slot == null)
            {
                entity.Components[record.Type] = slot = new Slot<T>();
                Having.Add(entity, slot);
            }
            if (record.Kind == Native.Kind.Component) slot.ChangedIn = entity.World.Frames;
            slot.Value.Copy(codec, record.At);
        }
    }

    internal sealed class EventList<T> : Channel where T : struct, IEvent
    {
        public readonly List<T> Values = new List<T>();

        public override void Take(ref Record record, Codec codec, Entity entity)
        {
            var value = default(T);
            value.Copy(codec, record.At);
            Values.Add(value);
        }

        public override void BeginFrame() => Values.Clear();
    }

    internal sealed class CueList<T> : Channel where T : struct, ICue
    {
        public readonly List<Cue<T>> Played = new List<Cue<T>>(), Cancelled = new List<Cue<T>>();

        public override void Take(ref Record record, Codec codec, Entity entity)
        {
            var cue = new Cue<T> { Entity = record.Entity };
            cue.Value.Copy(codec, record.At);
            (record.Kind == Native.Kind.Cue ? Played : Cancelled).Add(cue);
        }

        public override void BeginFrame()
        {
            Played.Clear();
            Cancelled.Clear();
        }
    }
}
