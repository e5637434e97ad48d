using System.Collections;
using System.Collections.Generic;

namespace Retick
{
    /// <summary>A list that the next update changes. Going through it with foreach makes no garbage.</summary>
    public struct Items<T> : IReadOnlyList<T>
    {
        private readonly List<T> list;

        internal Items(List<T> list)
        {
            this.list = list;
        }

        public int Count => list.Count;

        public T this[int index] => list[index];

        public List<T>.Enumerator GetEnumerator() => list.GetEnumerator();

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => list.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => list.GetEnumerator();
    }
}
