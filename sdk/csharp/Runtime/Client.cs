using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Retick
{
    public enum Status
    {
        /// <summary>There is no world yet.</summary>
        Connecting = 0,
        Playing = 1,
        /// <summary>The world stands still, and the client reconnects by itself.</summary>
        Lost = 2,
        Closed = 3,
    }

    /// <summary>One player's end of a session. Use it from one thread at a time, and dispose of it at the end.</summary>
    public sealed class Client : IDisposable
    {
        private const int RecordSize = 16;

        private readonly Schema schema;
        private readonly Codec frame = new Codec(false), sent = new Codec(true), answer = new Codec(false);
        private readonly Dictionary<string, string> parameters = new Dictionary<string, string>();
        private ulong handle;
        private string levelName = "", nextLevel = "", lastPart;

        private Client(Schema schema, ulong handle)
        {
            this.schema = schema;
            this.handle = handle;
            World = new World(schema);
        }

        /// <summary>Starts to connect, and returns at once. Update tells how that goes.</summary>
        public static Client Connect(Schema schema, Options options)
        {
            if (schema == null) throw new ArgumentNullException(nameof(schema));
            if (options == null) throw new ArgumentNullException(nameof(options));
            var native = new Native.Options
            {
                Version = Native.Version,
                Bindings = schema.Hash,
                Url = Marshal.StringToCoTaskMemUTF8(options.Url ?? ""),
                Ticket = Marshal.StringToCoTaskMemUTF8(options.Ticket ?? ""),
                Name = Marshal.StringToCoTaskMemUTF8(options.Name ?? ""),
                Session = Marshal.StringToCoTaskMemUTF8(options.Session ?? ""),
                RttMs = options.Rtt.TotalMilliseconds,
                JitterMs = options.Jitter.TotalMilliseconds,
                Loss = options.Loss,
                Spectate = Convert.ToByte(options.Spectate),
            };
            try
            {
                ulong handle;
                Native.Check(Native.retick_connect(ref native, out handle));
                return new Client(schema, handle);
            }
            finally
            {
                foreach (var text in new[] { native.Url, native.Ticket, native.Name, native.Session }) Marshal.FreeCoTaskMem(text);
            }
        }

        public World World { get; }

        public Status Status => Error != null || handle == 0 ? Status.Closed : (Status)Number(8);

        /// <summary>Why the client could not join or go on, once Update has returned false.</summary>
        public RetickException Error { get; private set; }

        // These read a retick_frame.
        public uint Player => Number(12);
        public uint Team => Number(16);
        public bool Spectating => frame.Bytes[20] != 0;
        /// <summary>The player's surroundings have all come, so a loading screen can go.</summary>
        public bool Arrived => frame.Bytes[21] != 0;
        /// <summary>What the inputs move, or null.</summary>
        public Entity Controlled => EntityAt(24);
        /// <summary>What a spectator follows, or null.</summary>
        public Entity Followed => EntityAt(32);
        /// <summary>Where to put the camera, or null.</summary>
        public Entity Viewpoint => EntityAt(40);
        public TimeSpan ServerTime => Time(48);
        /// <summary>The time at which entities that are not predicted are drawn.</summary>
        public TimeSpan ViewTime => Time(56);
        public TimeSpan FrameTime => Time(64);
        public int TickRate => (int)Number(72);
        public int SnapshotEvery => (int)Number(76);
        public int MaxPlayers => (int)Number(80);

        /// <summary>The session's public parameters.</summary>
        public IReadOnlyDictionary<string, string> Params => parameters;

        /// <summary>That of the level which is shown, or empty in a game that has only one.</summary>
        public string LevelName => levelName;

        /// <summary>The name of the level that is announced, or empty.</summary>
        public string NextLevel => nextLevel;

        /// <summary>The last update began a level, or was the first to show one.</summary>
        public bool LevelBegan { get; private set; }

        /// <summary>The last update announced NextLevel.</summary>
        public bool LevelAnnounced { get; private set; }

        private uint Number(int at) => unchecked((uint)frame.Int32At(at));

        private Entity EntityAt(int at) => World.Find(frame.UInt64At(at));

        private TimeSpan Time(int at) => new TimeSpan((long)(BitConverter.ToDouble(frame.Bytes, at) * TimeSpan.TicksPerMillisecond));

        private ulong Handle
        {
            get
            {
                if (handle == 0) throw new ObjectDisposedException(nameof(Client));
                return handle;
            }
        }

        private bool Open => Handle != 0 && (Status == Status.Playing || Status == Status.Lost);

        /// <summary>
        /// Runs one frame. Call it for each picture, also while connecting and in menus. It returns false once the connection has
        /// ended, and Error says why. A fault of the program, such as stale bindings, is also thrown, once.
        /// </summary>
        public bool Update()
        {
            IntPtr memory;
            var result = Native.retick_update(Handle, out memory);
            World.BeginFrame();
            LevelBegan = LevelAnnounced = false;
            if (result != Result.Ok)
            {
                if (Error != null) return false;
                Error = Native.Failure(result);
                if (result != Result.Disconnected) throw Error;
                return false;
            }
            var size = Marshal.ReadInt32(memory);
            frame.Reserve(size);
            Marshal.Copy(memory, frame.Bytes, 0, size);
            frame.Filled(size);
            var record = default(Record);
            for (var at = frame.Int32At(4); at < size; at = (frame.End + 7) & ~7)
            {
                var kindAndType = Number(at + 4);
                record.Kind = (Native.Kind)(kindAndType & 0xffff);
                record.Type = (int)(kindAndType >> 16);
                record.Entity = frame.UInt64At(at + 8);
                record.At = at + RecordSize;
                frame.End = record.At + frame.Int32At(at);
                if (record.Kind < Native.Kind.Param) World.Take(ref record, frame);
                else TakeText(ref record);
            }
            World.EndFrame();
            return true;
        }

        private void TakeText(ref Record record)
        {
            switch (record.Kind)
            {
                case Native.Kind.Param:
                    string key = null, value = null;
                    frame.ReadCString(ref value, frame.ReadCString(ref key, record.At));
                    parameters[key] = value;
                    break;
                case Native.Kind.Level:
                    frame.ReadCString(ref levelName, record.At);
                    nextLevel = "";
                    LevelBegan = true;
                    break;
                case Native.Kind.NextLevel:
                    frame.ReadCString(ref nextLevel, record.At);
                    LevelAnnounced = true;
                    break;
            }
        }

        /// <summary>Sets the controls until they are set again. It does nothing unless the client is connected.</summary>
        public void SetInput<T>(T input) where T : struct, IInput
        {
            var size = Write(ref input, input.Id);
            if (Open) Native.Check(Native.retick_set_input(handle, input.Id, ref sent.Bytes[0], size));
        }

        /// <summary>Queues a reliable command. It returns false if the client is not connected, or has too many commands at once.</summary>
        public bool Send<T>(T command) where T : struct, ICommand
        {
            var size = Write(ref command, command.Id);
            if (!Open) return false;
            var result = Native.retick_send(handle, command.Id, ref sent.Bytes[0], size);
            if (result != Result.Busy) Native.Check(result);
            return result == Result.Ok;
        }

        private UIntPtr Write<T>(ref T value, int id) where T : struct, IValue
        {
            var size = schema.Sizes[id];
            sent.Reserve(size);
            Array.Clear(sent.Bytes, 0, size);
            value.Copy(sent, 0);
            return (UIntPtr)(uint)size;
        }

        /// <summary>Has a spectator follow a player, or with zero see everything.</summary>
        public void Follow(uint player) => Native.Check(Native.retick_follow(Handle, player));

        /// <summary>
        /// Has the server wait for this player before the next level begins. Say true when LevelAnnounced is, keep updating, and say
        /// false once the level can be drawn.
        /// </summary>
        public void SetLoading(bool loading)
        {
            if (Open) Native.Check(Native.retick_set_loading(handle, Convert.ToByte(loading)));
        }

        /// <summary>The present figures, which are all zero unless the client is connected.</summary>
        public Stats Stats
        {
            get
            {
                var stats = default(Stats);
                if (Open) Native.Check(Native.retick_get_stats(handle, out stats, (UIntPtr)Stats.Size));
                return stats;
            }
        }

        /// <summary>Finds the first thing on the way from a point along move, the controlled entity aside.</summary>
        public bool Ray(Vector3 from, Vector3 move, out Hit hit)
        {
            hit = default(Hit);
            if (!Open) return false;
            answer.Reserve(Native.HitSize);
            var result = Native.retick_ray(handle, ref from, ref move, ref answer.Bytes[0]);
            if (result == Result.NotFound) return false;
            Native.Check(result);
            answer.Filled(Native.HitSize);
            answer.Copy(ref hit.Entity, 0);
            answer.Copy(ref hit.Point, 8);
            answer.Copy(ref hit.Normal, 20);
            answer.Copy(ref hit.Distance, 32);
            answer.ReadCString(ref lastPart, 36);
            hit.Part = lastPart;
            return true;
        }

        /// <summary>Three corners for each triangle of the level's mesh.</summary>
        public Vector3[] Triangles() => Corners(Native.retick_triangles);

        /// <summary>The least and the greatest corner of each of the level's boxes.</summary>
        public Vector3[] Boxes() => Corners(Native.retick_boxes);

        private delegate Result CornerSource(ulong client, ref Vector3 corners, UIntPtr capacity, out UIntPtr count);

        private Vector3[] Corners(CornerSource source)
        {
            var none = default(Vector3);
            UIntPtr count;
            var result = source(Handle, ref none, UIntPtr.Zero, out count);
            if (result != Result.ShortBuffer) Native.Check(result);
            var corners = new Vector3[count.ToUInt32()];
            if (corners.Length > 0) Native.Check(source(handle, ref corners[0], count, out count));
            return corners;
        }

        /// <summary>Leaves the session. Disposing again does nothing.</summary>
        public void Dispose()
        {
            if (handle != 0) Native.retick_close(handle);
            handle = 0;
            GC.SuppressFinalize(this);
        }

        // The library outlives an editor's reload of its scripts, and would keep a forgotten client's socket for good.
        ~Client()
        {
            if (handle != 0) Native.retick_close(handle);
        }
    }
}
