using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;

namespace Retick
{
    /// <summary>
    /// Moves a value to or from the bytes that the library lays it out in. One call does either, so the bindings list each field once.
    /// Only the bindings use it. Reading keeps a string that has not changed, and an array whose length has not.
    /// </summary>
    public sealed class Codec
    {
        public delegate void Item<T>(Codec codec, ref T value, int at);

        internal byte[] Bytes = new byte[256];
        // The same memory again, since on Mono an array is read several times as fast as through BitConverter.
        private int[] words = new int[64];
        // The end of the record that is being read.
        internal int End = int.MaxValue;
        private readonly bool writes;
        private char[] chars = new char[0];

        internal Codec(bool writes)
        {
            this.writes = writes;
        }

        internal void Reserve(int size)
        {
            if (Bytes.Length < size) Bytes = new byte[2 * size];
        }

        // Call it when Bytes has been filled with something to read, whose size is a multiple of four.
        internal void Filled(int size)
        {
            if (4 * words.Length < size) words = new int[size / 2];
            Buffer.BlockCopy(Bytes, 0, words, 0, size);
        }

        internal int Int32At(int at) => words[at >> 2];

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal ulong UInt64At(int at) => unchecked((uint)Int32At(at) | (ulong)Int32At(at + 4) << 32);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Vector3 Vector3At(int at) => new Vector3 { X = SingleAt(at), Y = SingleAt(at + 4), Z = SingleAt(at + 8) };

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private float SingleAt(int at) => BitConverter.Int32BitsToSingle(Int32At(at));

        public bool Has(int at) => at < End;

        private void Put(long value, int at, int size)
        {
            for (var i = 0; i < size; i++) Bytes[at + i] = unchecked((byte)(value >> (8 * i)));
        }

        public void Copy(ref bool v, int at) { if (writes) Put(v ? 1 : 0, at, 1); else v = Bytes[at] != 0; }
        public void Copy(ref byte v, int at) { if (writes) Put(v, at, 1); else v = Bytes[at]; }
        public void Copy(ref sbyte v, int at) { if (writes) Put(v, at, 1); else v = unchecked((sbyte)Bytes[at]); }
        public void Copy(ref short v, int at) { if (writes) Put(v, at, 2); else v = BitConverter.ToInt16(Bytes, at); }
        public void Copy(ref ushort v, int at) { if (writes) Put(v, at, 2); else v = BitConverter.ToUInt16(Bytes, at); }
        public void Copy(ref int v, int at) { if (writes) Put(v, at, 4); else v = Int32At(at); }
        public void Copy(ref uint v, int at) { if (writes) Put(v, at, 4); else v = unchecked((uint)Int32At(at)); }
        public void Copy(ref long v, int at) { if (writes) Put(v, at, 8); else v = BitConverter.ToInt64(Bytes, at); }
        public void Copy(ref ulong v, int at) { if (writes) Put(unchecked((long)v), at, 8); else v = UInt64At(at); }
        public void Copy(ref float v, int at) { if (writes) Put(BitConverter.SingleToInt32Bits(v), at, 4); else v = SingleAt(at); }
        public void Copy(ref double v, int at) { if (writes) Put(BitConverter.DoubleToInt64Bits(v), at, 8); else v = BitConverter.ToDouble(Bytes, at); }

        public void Copy(ref Vector2 v, int at)
        {
            Copy(ref v.X, at);
            Copy(ref v.Y, at + 4);
        }

        public void Copy(ref Vector3 v, int at)
        {
            if (!writes)
            {
                v = Vector3At(at);
                return;
            }
            Copy(ref v.X, at);
            Copy(ref v.Y, at + 4);
            Copy(ref v.Z, at + 8);
        }

        public void Copy(ref Quaternion v, int at)
        {
            Copy(ref v.X, at);
            Copy(ref v.Y, at + 4);
            Copy(ref v.Z, at + 8);
            Copy(ref v.W, at + 12);
        }

        public void Struct<T>(ref T value, int at) where T : struct, IValue => value.Copy(this, at);

        // Writes a count, or returns the one that is there.
        private int Count(int count, int at, int bound, string items)
        {
            if (writes && count > bound) throw new ArgumentException($"A field holds {count} {items}, and its bound is {bound}. Shorten it.");
            Copy(ref count, at);
            return count;
        }

        public void Text(ref string text, int at, int bound)
        {
            var length = Count(writes ? Encoding.UTF8.GetByteCount(text ?? "") : 0, at, bound, "bytes of UTF-8");
            if (!writes) ReadText(ref text, at + 4, length);
            else if (length > 0) Encoding.UTF8.GetBytes(text, 0, text.Length, Bytes, at + 4);
        }

        internal void ReadText(ref string text, int at, int length)
        {
            if (chars.Length < length) chars = new char[2 * length];
            var count = Encoding.UTF8.GetChars(Bytes, at, length, chars, 0);
            var same = text != null && text.Length == count;
            for (var i = 0; same && i < count; i++) same = text[i] == chars[i];
            if (!same) text = new string(chars, 0, count);
        }

        // Reads up to a zero byte, and returns the place after that.
        internal int ReadCString(ref string text, int at)
        {
            var end = System.Array.IndexOf(Bytes, (byte)0, at);
            ReadText(ref text, at, end - at);
            return end + 1;
        }

        public void Array<T>(ref T[] items, int at, int length, int stride, Item<T> copy)
        {
            if (!writes && (items == null || items.Length != length)) items = new T[length];
            if (items == null) return;
            if (items.Length > length) throw new ArgumentException($"A field holds {items.Length} items, and has room for {length}. Shorten it.");
            for (var i = 0; i < items.Length; i++) copy(this, ref items[i], at + i * stride);
        }

        public void List<T>(ref T[] items, int at, int bound, int first, int stride, Item<T> copy) =>
            Array(ref items, at + first, Count(items == null ? 0 : items.Length, at, bound, "items"), stride, copy);

        public void Map<TKey, TValue>(ref Dictionary<TKey, TValue> map, int at, int bound, int first, int stride, int valueOffset,
            Item<TKey> copyKey, Item<TValue> copyValue)
        {
            var count = Count(map == null ? 0 : map.Count, at, bound, "entries");
            at += first;
            if (writes)
            {
                if (map == null) return;
                foreach (var entry in map)
                {
                    var key = entry.Key;
                    var value = entry.Value;
                    copyKey(this, ref key, at);
                    copyValue(this, ref value, at + valueOffset);
                    at += stride;
                }
                return;
            }
            (map = map ?? new Dictionary<TKey, TValue>()).Clear();
            for (; count > 0; count--, at += stride)
            {
                var key = default(TKey);
                var value = default(TValue);
                copyKey(this, ref key, at);
                copyValue(this, ref value, at + valueOffset);
                map[key] = value;
            }
        }
    }
}
