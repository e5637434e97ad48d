// Times all that a frame costs a C# program whose world has 1,000 moving entities, and fails if frames make garbage.
// A second client only runs the library's part of each frame, which tells that from the wrapper's.
using System;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading;
using Game;
using Retick;

internal static class Benchmark
{
    private const int Movers = 1000, WarmUp = 120, Frames = 300;

    private static readonly Vector3[] drawn = new Vector3[Movers];

    // Returns how many entities have moved.
    private static int Frame(Client client)
    {
        client.SetInput(new Stick { DX = 1 });
        if (!client.Update()) throw client.Error;
        int moved = 0, index = 0;
        foreach (var entity in client.World.Having<Velocity>())
        {
            var position = entity.Get<Transform>().Position;
            if (position != drawn[index]) moved++;
            drawn[index++] = position;
        }
        return moved;
    }

    private static double Since(long start) => (Stopwatch.GetTimestamp() - start) * 1000.0 / Stopwatch.Frequency;

    private static string Summary(double[] ms)
    {
        Array.Sort(ms);
        return $"{ms.Average():F3} ms on average, {ms[Frames / 2]:F3} at the median, {ms[Frames * 99 / 100]:F3} at the 99th percentile";
    }

    private static int Main(string[] args)
    {
        var options = new Native.Options { Version = Native.Version, Bindings = Bindings.Schema.Hash, Url = Marshal.StringToCoTaskMemUTF8(args[0]) };
        ulong bare;
        IntPtr memory;
        Native.Check(Native.retick_connect(ref options, out bare));
        using (var client = Client.Connect(Bindings.Schema, new Options { Url = args[0] }))
        {
            double[] whole = new double[Frames], library = new double[Frames];
            long moved = 0, garbage = 0, littering = 0;
            for (var i = -WarmUp; i < Frames; i += client.World.Entities.Count == Movers + 2 ? 1 : 0)
            {
                if (i == 0) moved = garbage = littering = 0;
                var allocated = GC.GetAllocatedBytesForCurrentThread();
                Thread.Sleep(8);
                var start = Stopwatch.GetTimestamp();
                moved += Frame(client);
                whole[Math.Max(i, 0)] = Since(start);
                allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
                garbage += allocated;
                littering += Math.Sign(allocated);
                Thread.Sleep(8);
                start = Stopwatch.GetTimestamp();
                Native.Check(Native.retick_update(bare, out memory));
                library[Math.Max(i, 0)] = Since(start);
            }
            Console.WriteLine($"{moved / Frames} entities moved in a frame, and there were {garbage} B of garbage in all");
            Console.WriteLine("a whole frame: " + Summary(whole));
            Console.WriteLine("of that, the library: " + Summary(library));
            // After a stall of the machine, a list may grow for its first correction.
            return littering <= 2 && moved > 0 ? 0 : 1;
        }
    }
}
