using System;
using System.Numerics;

namespace Retick
{
    /// <summary>An entity as it is to be drawn. The object stays the same while it lives, and keeps its last values after it has vanished.</summary>
    public sealed class Entity
    {
        internal readonly World World;
        internal readonly Slot[] Components;
        internal readonly Slot Place = new Slot();
        // These are as in a retick_state, where each flag is a byte.
        private int flags;
        private Vector3 serverPosition;

        internal Entity(World world, ulong id, int components)
        {
            World = world;
            Id = id;
            Components = new Slot[components];
        }

        /// <summary>The server's id, which is what a component holds to refer to it.</summary>
        public ulong Id { get; }

        /// <summary>Yours, for whatever draws it.</summary>
        public object Tag { get; set; }

        /// <summary>A player, or zero.</summary>
        public uint Owner { get; private set; }

        public uint Team { get; private set; }

        /// <summary>It has had no update for too long to be carried on.</summary>
        public bool Stale => (flags & 0x1) != 0;

        /// <summary>It is drawn ahead of the server.</summary>
        public bool Predicted => (flags & 0x100) != 0;

        /// <summary>Where the newest snapshot has it, if anywhere. A 2D position is X and Z.</summary>
        public Vector3? ServerPosition => (flags & 0x10000) != 0 ? serverPosition : default(Vector3?);

        public bool Has<T>() where T : struct, IComponent => Components[default(T).Id] != null;

        /// <summary>Returns a component, and throws if there is none. Later updates write into its arrays and dictionaries.</summary>
        public T Get<T>() where T : struct, IComponent
        {
            var slot = (Slot<T>)Components[default(T).Id];
            if (slot == null) throw new InvalidOperationException($"The entity has no {typeof(T).Name}. Ask Has first, or use TryGet.");
            return slot.Value;
        }

        public bool TryGet<T>(out T value) where T : struct, IComponent
        {
            var slot = (Slot<T>)Components[default(T).Id];
            value = slot == null ? default(T) : slot.Value;
            return slot != null;
        }

        /// <summary>
        /// Whether the last update may have changed a component. For one with lists or maps it says whether more than its position
        /// and the like has changed, so that a large one is drawn again only then.
        /// </summary>
        public bool Changed<T>() where T : struct, IComponent
        {
            var slot = Components[default(T).Id];
            return slot != null && slot.ChangedIn == World.Frames;
        }

        // Reads a retick_state.
        internal void ReadState(Codec codec, int at)
        {
            Owner = unchecked((uint)codec.Int32At(at));
            Team = (uint)codec.Int32At(at + 4);
            flags = codec.Int32At(at + 8);
            serverPosition = codec.Vector3At(at + 12);
        }
    }
}
