// Coins from C#. It runs to the nearest coin, cheers when it has one, and says what it sees. docs/drawing/csharp.md builds it.
using System;
using System.Numerics;
using System.Threading;
using Game;
using Retick;

internal static class Program
{
    private static bool moved, cheered, heard;

    private static int Main(string[] args)
    {
        var rtt = 0;
        if (args.Length < 1 || (args.Length > 1 && !int.TryParse(args[1], out rtt)))
        {
            Console.Error.WriteLine("usage: coins http://127.0.0.1:8080 [SIMULATED_RTT_MS]");
            return 2;
        }
        using (var client = Client.Connect(Bindings.Schema, new Options { Url = args[0], Rtt = TimeSpan.FromMilliseconds(rtt) }))
        {
            while (!heard)
            {
                Thread.Sleep(16);
                if (!client.Update())
                {
                    Console.Error.WriteLine(client.Error.Message);
                    return 1;
                }
                Watch(client);
                if (client.Controlled != null) Play(client, client.Controlled);
            }
            var stats = client.Stats;
            Console.WriteLine($"I am player {client.Player}. The round trip is {stats.RttMs:F0} ms, and there were {stats.Corrections} corrections.");
        }
        return 0;
    }

    // An engine would make and free its sprites here.
    private static void Watch(Client client)
    {
        foreach (var entity in client.World.Appeared)
        {
            if (entity.Has<Score>() && entity != client.Controlled) Console.WriteLine($"I see player {entity.Owner}.");
        }
        foreach (var cheer in client.World.Events<Cheered>())
        {
            heard |= cheer.Player == client.Player;
            Console.WriteLine($"Player {cheer.Player} cheers.");
        }
    }

    private static void Play(Client client, Entity me)
    {
        var at = me.Get<Body>().At;
        if (!moved && at.Length() > 0.01f)
        {
            moved = true;
            Console.WriteLine($"I have run {at.Length():F2} m, and the server has seen {me.ServerPosition.Value.Length():F2} m.");
        }
        if (moved && !cheered && me.Get<Score>().Coins > 0) cheered = client.Send(new Cheer());

        var way = new Vector2(100, 0);
        foreach (var coin in client.World.Having<Coin>())
        {
            var other = coin.Get<Body>().At - at;
            if (other.Length() > 0 && other.Length() < way.Length()) way = other;
        }
        way = Vector2.Normalize(way);
        client.SetInput(new Input { X = way.X, Y = way.Y });
    }
}
