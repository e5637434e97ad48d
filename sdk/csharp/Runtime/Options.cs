using System;

namespace Retick
{
    /// <summary>How to connect. Set either Url or Ticket.</summary>
    public sealed class Options
    {
        /// <summary>A server to join as a guest, such as "http://127.0.0.1:8080".</summary>
        public string Url { get; set; }

        /// <summary>From your backend, as the JSON of a ticket.Ticket. It names the session, the player and the role.</summary>
        public string Ticket { get; set; }

        /// <summary>What a guest asks to be called.</summary>
        public string Name { get; set; }

        /// <summary>What a guest joins. By default it is "main".</summary>
        public string Session { get; set; }

        /// <summary>Has a guest watch and not play.</summary>
        public bool Spectate { get; set; }

        /// <summary>With Jitter and Loss, adds a simulated link, to try a bad network.</summary>
        public TimeSpan Rtt { get; set; }

        public TimeSpan Jitter { get; set; }

        /// <summary>From 0 to 1.</summary>
        public double Loss { get; set; }
    }
}
