using System.Numerics;

namespace Retick
{
    /// <summary>A one-shot effect to play at an entity.</summary>
    public struct Cue<T>
    {
        /// <summary>An id, since the entity may be gone by now.</summary>
        public ulong Entity;
        public T Value;
    }

    /// <summary>A predicted spawn gives way to the server's entity. They are also among the vanished and the appeared.</summary>
    public struct Replacement
    {
        public Entity Predicted, Entity;
    }

    /// <summary>A predicted entity turned out to be elsewhere. Its components already hold the smoothing of that.</summary>
    public struct Correction
    {
        public ulong Entity;
        public float Distance;
        /// <summary>The server made it jump.</summary>
        public bool Teleport;
    }

    /// <summary>The player has fired. The server has yet to say what it hit.</summary>
    public struct Shot
    {
        public string Weapon;
        public Vector3 From, Move;
    }

    /// <summary>What a ray met.</summary>
    public struct Hit
    {
        /// <summary>Zero for the level.</summary>
        public ulong Entity;
        public string Part;
        public Vector3 Point, Normal;
        public float Distance;
    }
}
