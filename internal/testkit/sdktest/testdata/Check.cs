// Uses all of the wrapper on the game sampler, rightly and wrongly.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;
using Game;
using Retick;

internal static class Check
{
    private static string url;
    private static Client client;

    private static void That(bool condition, [CallerLineNumber] int line = 0)
    {
        if (!condition) throw new InvalidOperationException("line " + line);
    }

    private static T Throws<T>(Action act, string words, [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            act();
        }
        catch (T thrown)
        {
            That(thrown.Message.Contains(words), line);
            return thrown;
        }
        throw new InvalidOperationException("line " + line + " threw nothing");
    }

    private static void Until(Func<bool> condition)
    {
        do
        {
            Thread.Sleep(5);
            if (!client.Update()) throw client.Error;
        } while (!condition());
    }

    private static void Join(Options options)
    {
        client = Client.Connect(Bindings.Schema, options);
        client.SetInput(new Stick());
        That(client.Status == Status.Connecting && !client.Send(new Toggle()) && client.Controlled == null && client.Stats.Snapshots == 0);
        Until(() => client.Controlled != null && client.Arrived);
    }

    private static void Endings()
    {
        Throws<ArgumentNullException>(() => Client.Connect(null, new Options()), "schema");
        That(Throws<RetickException>(() => Client.Connect(Bindings.Schema, new Options()), "URL").Result == Result.BadArgument);
        using (client = Client.Connect(Bindings.Schema, new Options { Url = url, Session = "né pas" }))
        {
            while (client.Update()) Thread.Sleep(5);
            That(client.Status == Status.Closed && client.Error.Reason == "bad request" && !client.Update());
        }
        client.Dispose();
        Throws<ObjectDisposedException>(() => client.Update(), "Client");
        Throws<ObjectDisposedException>(() => client.Send(new Toggle()), "Client");

        Join(new Options { Url = url, Session = "crash" });
        client.SetInput(new Stick { Crash = true });
        That(Throws<RetickException>(() => Until(() => false), "nil pointer").Result == Result.Panic);
        That(!client.Update() && client.Status == Status.Closed && !client.Send(new Toggle()) && client.Stats.Snapshots == 0);
        client.Dispose();
    }

    private static void ValuesComeBack()
    {
        var sent = new Sample
        {
            On = true, Small = -9, Big = long.MinValue + 1, Wide = uint.MaxValue, Fine = 1.5, Turn = (float)(-Math.PI / 2), Spin = Quaternion.Identity,
            Who = client.Controlled.Id, Text = "héllo", Grid = new[] { null, new SampleGridItemItem[3] }, @class = 1, Sample_ = 2, Equals_ = 3,
        };
        sent.Grid[1][2].N = 65535;
        sent.Long.Second = "123456789";
        That(client.Send(sent));
        Until(() => client.World.Events<Sample>().Count > 0);
        var got = client.World.Events<Sample>()[0];
        That(got.On && got.Small == -9 && got.Big == sent.Big && got.Wide == uint.MaxValue && got.Fine == 1.5 && got.Turn == sent.Turn);
        That(got.Spin.IsIdentity && client.World.Find(got.Who) == client.Controlled && got.Text == "héllo" && got.Grid[1][2].N == 65535);
        That(got.Grid[0].Length == 3 && got.Short.First == "" && got.Long.Second == "123456789" && got.@class == 1 && got.Sample_ == 2 && got.Equals_ == 3);
        Until(() => true);
        That(client.World.Events<Sample>().Count == 0);

        Throws<ArgumentException>(() => client.Send(new Sample { Text = "héllo!" }), "bound is 6");
        Throws<ArgumentException>(() => client.Send(new Sample { Grid = new SampleGridItemItem[3][] }), "room for 2");
        Throws<RetickException>(() => client.Send(new Sample { Small = 10 }), "Sample.Small");
    }

    private static void News()
    {
        var me = client.Controlled;
        var world = client.World;
        That(me.Predicted && me.Owner == client.Player && me.ServerPosition == Vector3.Zero && client.Viewpoint == me && !me.Stale);
        Throws<InvalidOperationException>(() => me.Get<Lamp>(), "no Lamp");
        client.Send(new Toggle());
        Until(() => me.Has<Lamp>());
        Lamp lamp;
        That(me.TryGet(out lamp) && lamp.Watts == 60 && world.Having<Lamp>()[0] == me && me.Changed<Lamp>());
        client.Send(new Toggle());
        Until(() => !me.Has<Lamp>());
        That(world.Having<Lamp>().Count == 0);

        client.SetInput(new Stick { Honk = true });
        Until(() => world.Cues<Honk>().Count > 0);
        That(world.Cues<Honk>()[0].Entity == me.Id && world.Cues<Honk>()[0].Value.Pitch == 7 && world.CancelledCues<Honk>().Count == 0);
        client.SetInput(new Stick());

        var before = new HashSet<Entity>(world.Entities);
        using (var guest = Client.Connect(Bindings.Schema, new Options { Url = url }))
        {
            Until(() => guest.Update() && world.Appeared.Count > 0);
            That(world.Entities.Count == before.Count + 1 && world.Appeared[0].Owner > client.Player);
        }
        Until(() => world.Vanished.Count > 0);
        That(before.SetEquals(world.Entities) && world.Vanished[0].Has<Transform>() && world.Find(world.Vanished[0].Id) == null);
        That(before.IsSupersetOf(world.Having<Transform>()));
    }

    private static void Questions()
    {
        That(client.Params["movers"] == "3" && client.TickRate == 20 && client.SnapshotEvery == 1 && client.MaxPlayers == 200);
        That(client.ServerTime > client.ViewTime && client.FrameTime > TimeSpan.Zero && client.World.Having<Velocity>().Count == 3);
        Hit hit;
        That(client.Ray(new Vector3(0, 3, -5), new Vector3(0, -10, 0), out hit) && Math.Abs(hit.Distance - 4) < 0.01 && hit.Normal.Y > 0.99 && hit.Part == "");
        That(!client.Ray(new Vector3(0, 3, -5), Vector3.UnitY, out hit));
        That(client.Triangles()[1].Z == 9 && client.Boxes().Length == 0);
        That(client.Stats.Snapshots > 0 && client.Stats.PredictedEntities == 1);
    }

    private static void Predictions()
    {
        var world = client.World;
        client.SetInput(new Stick { Fire = true });
        Until(() => world.Shots.Count > 0);
        That(world.Shots[0].Weapon == "rocket" && world.Shots[0].From.Y == 1 && world.Shots[0].Move.Z < 0);
        client.SetInput(new Stick());
        Until(() => world.Replaced.Count > 0);
        var replaced = world.Replaced[0];
        That(replaced.Predicted.Predicted && world.Vanished.Contains(replaced.Predicted) && world.Appeared.Contains(replaced.Entity));

        client.Send(new Leap());
        Until(() => world.Corrections.Count > 0);
        That(world.Corrections[0].Entity == client.Controlled.Id && world.Corrections[0].Distance == 2 && world.Corrections[0].Teleport);
    }

    private static void CollectionsComeBack()
    {
        That(client.Send(new Order
        {
            Units = new[] { 7UL, ulong.MaxValue }, Path = new[] { new Vector2(1.5f, -2) }, Rows = new[] { null, new short[] { 1, 2, -3 } },
            Items = new[] { new Item { Name = "rope", Count = -5 } }, Stock = new Dictionary<string, int> { { "tar", 1 }, { "oil", 2 } },
            Pair = new[] { 0.25, 8 }, Note = new string('n', 900),
        }));
        Until(() => client.World.Events<Order>().Count > 0);
        var got = client.World.Events<Order>()[0];
        That(got.Units.Length == 2 && got.Units[1] == ulong.MaxValue && got.Path[0].Y == -2 && got.Rows[0].Length == 0 && got.Rows[1][2] == -3);
        That(got.Items[0].Name == "rope" && got.Items[0].Count == -5 && got.Stock.Count == 2 && got.Stock["oil"] == 2 && got.Seen.Count == 0);
        That(got.Pair[1] == 8 && got.Note.Length == 900);
        Throws<ArgumentException>(() => client.Send(new Order { Path = new Vector2[5] }), "bound is 4");

        var raft = client.World.Having<Raft>()[0];
        var before = raft.Get<Raft>();
        Until(() => raft.Get<Raft>().At != before.At);
        That(!raft.Changed<Raft>() && raft.Get<Raft>().Deck.Length == 65536);
        client.Send(new Paint { Index = 65535, Tile = 9 });
        Until(() => raft.Changed<Raft>());
        That(before.Deck[65535] == 9);
    }

    private static void TheServerWaitsForALevelToLoad()
    {
        That(client.LevelName == "shore" && client.NextLevel == "");
        client.Send(new Travel { Level = "cellar" });
        Until(() => client.LevelAnnounced);
        client.SetLoading(true);
        var until = client.ServerTime + TimeSpan.FromSeconds(0.5);
        Until(() => client.ServerTime > until);
        That(client.LevelName == "shore" && client.NextLevel == "cellar" && !client.LevelAnnounced);
        client.SetLoading(false);
        Until(() => client.LevelBegan);
        That(client.LevelName == "cellar" && client.NextLevel == "" && client.Boxes()[1].Z == 4 && client.Triangles().Length == 0);
    }

    // Go and the runtime both handle signals. This has the runtime use its own, for null references and to stop threads, while Go runs.
    private static void BothRuntimesShareTheProcess()
    {
        var busy = new Thread(() =>
        {
            for (var i = 0; i < 300; i++)
            {
                Throws<NullReferenceException>(() => That(Nothing().Length > 0), "");
                GC.Collect();
            }
        });
        busy.Start();
        while (busy.IsAlive) That(client.Update() && client.Triangles().Length == 3);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Nothing() => null;

    private static void Main(string[] args)
    {
        url = args[0];
        Join(new Options { Ticket = args[1] });
        ValuesComeBack();
        News();
        Questions();
        Predictions();
        CollectionsComeBack();
        BothRuntimesShareTheProcess();
        TheServerWaitsForALevelToLoad();
        while (client.Send(new Toggle())) { }
        client.Dispose();
        Endings();
        Console.WriteLine("All is well.");
    }
}
