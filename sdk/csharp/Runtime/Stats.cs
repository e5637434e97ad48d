using System.Runtime.InteropServices;

namespace Retick
{
    /// <summary>Go's client.Stats explains each figure. The counts run from the start, and a loss is from 0 to 1.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Stats
    {
        public double RttMs, JitterMs, LossDown, LossUp;
        public double BytesDown, BytesUp, PacketsDown, PacketsUp;
        public double Snapshots, FullSnapshots, ChecksumMismatches, DroppedPackets, Reconnects, Resyncs;
        public double Corrections, UnexplainedCorrections;
        public double ViewDelayMs, BufferDepth, BufferSpanMs, InputSlackMs, PendingInputs;
        public double PredictedEntities, Rollbacks, InputDelayMs, RateLimit, DatagramLimit;
        public double StalledFrames, LateInputs;

        internal const int Size = 28 * sizeof(double);
    }
}
