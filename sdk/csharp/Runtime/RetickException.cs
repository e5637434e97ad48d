using System;

namespace Retick
{
    /// <summary>The result codes of retick.h.</summary>
    public enum Result
    {
        Ok = 0,
        BadArgument = 1,
        BadHandle = 2,
        ShortBuffer = 3,
        WrongType = 4,
        NotFound = 5,
        NotReady = 6,
        Busy = 7,
        StaleBindings = 8,
        Disconnected = 9,
        Panic = 10,
    }

    /// <summary>An error of the library. Its message may hold a server's words, so show it as plain text.</summary>
    public sealed class RetickException : Exception
    {
        internal RetickException(Result result, string reason, string message) : base(message)
        {
            Result = result;
            Reason = reason;
        }

        public Result Result { get; }

        /// <summary>For Disconnected, why in a word or two, such as "unreachable", "full", "outdated" or "kicked".</summary>
        public string Reason { get; }
    }
}
