package com.example.gauges;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.UnreachableException;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import io.millrace.source.Download;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;

/** A data logger. Given its PIN on a line, it sends its readings and hangs up. */
public record LoggerSource(HostAndPort address, Secret pin) implements Source, FileStore {
  private static final int TIMEOUT_MILLIS = 30_000;

  /** One file of unknown size and version, which can be read only from its start. */
  @Override
  public List<Entry> list() {
    return List.of(new Entry("logger " + address, 0, new Remote(0, null, false)));
  }

  @Override
  public InputStream open(Entry file, long offset, long end) throws IOException {
    byte[] login = (pin.reveal() + "\n").getBytes(UTF_8);
    Socket socket = new Socket();
    try {
      socket.connect(new InetSocketAddress(address.getHost(), address.getPort()), TIMEOUT_MILLIS);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.getOutputStream().write(login);
      return new Download(socket.getInputStream(), socket);
    } catch (IOException e) {
      socket.close();
      throw new UnreachableException("the logger did not answer: " + e.getMessage());
    }
  }

  /** Reads {@code {"type": "logger", "address": "weir:4001", "pin": "1234"}}. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "logger";
    }

    @Override
    public Source read(SpecNode source) {
      HostAndPort address = ExternalResources.host(source.require("address"), 4001);
      Secret pin = ExternalResources.secret(source, "pin");
      if (pin == null) {
        throw source.get("pin").refusal("is required");
      }
      return new LoggerSource(address, pin);
    }
  }
}
