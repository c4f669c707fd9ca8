package io.millrace.fleet.settings;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;

/** The addresses and networks that may connect to a port. An empty list allows all. */
public final class Senders {
  private final List<Network> networks;

  /** Throws {@link IllegalArgumentException}, naming the setting, if an entry is wrong. */
  public Senders(String setting, List<String> entries) {
    networks = entries.stream().map(entry -> Network.parse(setting, entry)).toList();
  }

  public boolean allow(InetAddress sender) {
    return networks.isEmpty() || networks.stream().anyMatch(network -> network.holds(sender));
  }

  /** The addresses that differ from one in only their last bits. */
  private record Network(InetAddress base, int freeBits) {
    static Network parse(String setting, String text) {
      String[] parts = text.strip().split("/", 2);
      if (InetAddresses.isInetAddress(parts[0])) {
        InetAddress base = InetAddresses.forString(parts[0]);
        int bits = Byte.SIZE * base.getAddress().length;
        Integer prefix = Ints.tryParse(parts.length == 1 ? String.valueOf(bits) : parts[1]);
        if (prefix != null && prefix >= 0 && prefix <= bits) {
          return new Network(base, bits - prefix);
        }
      }
      throw new IllegalArgumentException(
          "%s: %s is not an address, nor a network such as 10.2.0.0/16".formatted(setting, text));
    }

    boolean holds(InetAddress address) {
      return address.getAddress().length == base.getAddress().length
          && prefix(address).equals(prefix(base));
    }

    private BigInteger prefix(InetAddress address) {
      return InetAddresses.toBigInteger(address).shiftRight(freeBits);
    }
  }
}
