using System;
using System.Collections.Generic;

namespace Retick
{
    /// <summary>A struct of the game's bindings. Only the bindings implement this and the five below.</summary>
    public interface IValue
    {
        void Copy(Codec codec, int at);
    }

    public interface IComponent : IValue { int Id { get; } }

    public interface IInput : IValue { int Id { get; } }

    public interface IEvent : IValue { int Id { get; } }

    public interface ICue : IValue { int Id { get; } }

    public interface ICommand : IValue { int Id { get; } }

    /// <summary>
    /// The game's types, as its bindings list them. Since those name each one here, an ahead-of-time compiler sees all the code
    /// that will run, and nothing needs reflection.
    /// </summary>
    public sealed class Schema
    {
        internal readonly ulong Hash;
        internal readonly List<int> Sizes = new List<int>();
        internal int Components;
        private readonly List<Func<Channel>> channels = new List<Func<Channel>>();

        public Schema(ulong hash)
        {
            Hash = hash;
        }

        public Schema Component<T>(int size) where T : struct, IComponent
        {
            Components++;
            return Add(size, () => new Column<T>());
        }

        public Schema Input<T>(int size) where T : struct, IInput => Add(size, () => null);

        public Schema Event<T>(int size) where T : struct, IEvent => Add(size, () => new EventList<T>());

        public Schema Cue<T>(int size) where T : struct, ICue => Add(size, () => new CueList<T>());

        public Schema Command<T>(int size) where T : struct, ICommand => Add(size, () => null);

        private Schema Add(int size, Func<Channel> channel)
        {
            Sizes.Add(size);
            channels.Add(channel);
            return this;
        }

        internal Channel[] OpenChannels() => channels.ConvertAll(open => open()).ToArray();
    }
}
