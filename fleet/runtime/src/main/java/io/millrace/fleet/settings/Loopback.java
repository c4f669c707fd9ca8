package io.millrace.fleet.settings;

import java.util.regex.Pattern;

/** The addresses that only this machine can reach. */
public final class Loopback {
  private static final Pattern HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|::1)(:\\d+)?");

  private Loopback() {}

  /** Takes a name or an address, with or without a port, and looks nothing up. */
  public static boolean is(String host) {
    return HOST.matcher(host).matches();
  }
}
