package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/**
 * A real single-node KRaft broker in this process, on loopback. What it acknowledges is on disk.
 *
 * <p>Kafka has no public API for this, so it uses the classes that Kafka's own scripts run.
 */
public final class EmbeddedBroker implements AutoCloseable {
  /** The overrides for a broker whose topics need not outlive the machine's power. */
  public static final Map<String, String> UNSYNCED =
      Map.of("log.flush.interval.messages", String.valueOf(Long.MAX_VALUE));

  /**
   * The overrides for one that runs for long, where a quiet hour matters more than a quick start.
   */
  static final Map<String, String> LASTING = Map.of("broker.heartbeat.interval.ms", "1500");

  private static final String HOST = "127.0.0.1";

  private final KafkaRaftServer server;
  private final int port;

  /** Starts a broker whose logs are in a folder. Port 0 takes any that is free. */
  public EmbeddedBroker(Path folder, int wantedPort) throws IOException {
    this(folder, wantedPort, Map.of());
  }

  /** The same, with some of the broker's properties replaced. */
  public EmbeddedBroker(Path folder, int wantedPort, Map<String, String> overrides)
      throws IOException {
    port = freePort(wantedPort);
    if (!Files.exists(folder.resolve("meta.properties"))) {
      format(folder);
    }
    Exit.setHaltProcedure(
        (status, message) -> {
          Messages.error(
              "the embedded broker cannot write to "
                  + folder
                  + ". Free some space and start again; nothing is lost");
          Runtime.getRuntime().halt(1);
        });
    Properties config = config(folder, freePort(0));
    config.putAll(overrides);
    server = new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
    server.startup();
  }

  public String address() {
    return HOST + ":" + port;
  }

  /** The port, or with 0 any port, if it can be listened on. */
  public static int freePort(int port) throws IOException {
    if (port < 0 || port > 0xFFFF) {
      throw new CommandException(port + " is not a port");
    }
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (BindException e) {
      throw new CommandException("cannot listen on port " + port + ": " + e.getMessage());
    }
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private Properties config(Path folder, int controllerPort) throws IOException {
    Properties config = new Properties();
    try (InputStream defaults = EmbeddedBroker.class.getResourceAsStream("broker.properties")) {
      config.load(defaults);
    }
    String controller = HOST + ":" + controllerPort;
    config.setProperty("listeners", "PLAINTEXT://" + address() + ",CONTROLLER://" + controller);
    config.setProperty("controller.quorum.voters", "1@" + controller);
    config.setProperty("log.dir", folder.toAbsolutePath().toString());
    return config;
  }

  private static void format(Path folder) throws IOException {
    String path = folder.toAbsolutePath().toString();
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setClusterId(Uuid.randomUuid().toString())
          .setNodeId(1)
          .setControllerListenerName("CONTROLLER")
          .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
          .setMetadataLogDirectory(path)
          .addDirectory(path)
          .run();
      // The folder's own name must be on disk too.
      try (FileChannel parent = FileChannel.open(folder.toAbsolutePath().getParent())) {
        parent.force(true);
      }
    } catch (Exception e) {
      throw new IOException("cannot prepare " + folder + " for the broker", e);
    }
  }
}
