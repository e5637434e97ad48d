using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Retick
{
    // The functions of retick.h. Every argument is blittable, so a call copies and allocates nothing.
    internal static class Native
    {
        public const uint Version = 1;
        private const string Library = "retick_client";
        private const CallingConvention C = CallingConvention.Cdecl;

        [StructLayout(LayoutKind.Sequential)]
        public struct Options
        {
            public uint Version;
            public ulong Bindings;
            public IntPtr Url, Ticket, Name, Session;
            public double RttMs, JitterMs, Loss;
            public byte Spectate;
        }

        public const int HitSize = 96;

        [DllImport(Library, CallingConvention = C)] public static extern IntPtr retick_error_message();
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr retick_error_reason();
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_connect(ref Options options, out ulong client);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_close(ulong client);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_update(ulong client, out IntPtr frame);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_set_input(ulong client, int input, ref byte value, UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_send(ulong client, int command, ref byte value, UIntPtr size);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_follow(ulong client, uint player);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_set_loading(ulong client, byte loading);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_ray(ulong client, ref Vector3 from, ref Vector3 move, ref byte hit);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_triangles(ulong client, ref Vector3 corners, UIntPtr capacity, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_boxes(ulong client, ref Vector3 corners, UIntPtr capacity, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)] public static extern Result retick_get_stats(ulong client, out Stats stats, UIntPtr size);

        // The library keeps the message for each thread, so this must follow the call at once.
        public static RetickException Failure(Result result) =>
            new RetickException(result, Marshal.PtrToStringUTF8(retick_error_reason()), Marshal.PtrToStringUTF8(retick_error_message()));

        public static void Check(Result result)
        {
            if (result != Result.Ok) throw Failure(result);
        }

        // The kinds of retick_record.
        public enum Kind : ushort
        {
            Vanished = 1, Replaced, Appeared, State, Component, Pose, Removed, Event, Cue, CueCancelled, Correction, Shot, Param, Level, NextLevel,
        }
    }
}
