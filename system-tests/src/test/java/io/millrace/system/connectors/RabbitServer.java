package io.millrace.system.connectors;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A private RabbitMQ from the system's package, on loopback. */
final class RabbitServer implements AutoCloseable {
  private final int port = Checkout.freePort();
  private final Process portMapper;
  private final Process server;

  RabbitServer(Path folder) throws IOException {
    String mapperPort = String.valueOf(Checkout.freePort());
    portMapper =
        Checkout.start(
            new ProcessBuilder("epmd", "-address", "127.0.0.1", "-port", mapperPort), "epmd");
    ProcessBuilder command = new ProcessBuilder("/usr/lib/rabbitmq/bin/rabbitmq-server");
    Map<String, String> environment = command.environment();
    Stream.of("HOME", "RABBITMQ_MNESIA_BASE", "RABBITMQ_LOG_BASE")
        .forEach(name -> environment.put(name, folder.toString()));
    environment.put("RABBITMQ_PID_FILE", folder.resolve("pid").toString());
    environment.put("RABBITMQ_CONF_ENV_FILE", Files.createFile(folder.resolve("env")).toString());
    environment.put(
        "RABBITMQ_ENABLED_PLUGINS_FILE",
        Files.writeString(folder.resolve("plugins"), "[].").toString());
    environment.put(
        "RABBITMQ_CONFIG_FILE",
        Files.writeString(
                folder.resolve("rabbitmq.conf"), "listeners.tcp.1 = 127.0.0.1:" + port + "\n")
            .toString());
    environment.put("RABBITMQ_NODENAME", "test@localhost");
    environment.put("RABBITMQ_DIST_PORT", String.valueOf(Checkout.freePort()));
    environment.put("ERL_EPMD_PORT", mapperPort);
    environment.put("ERL_EPMD_ADDRESS", "127.0.0.1");
    environment.put(
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-kernel inet_dist_use_interface {127,0,0,1}");
    server = Checkout.start(command, "rabbitmq");
    Checkout.eventually("RabbitMQ").untilAsserted(() -> connect().close());
  }

  int port() {
    return port;
  }

  Connection connect() throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    return factory.newConnection();
  }

  @Override
  public void close() {
    server.descendants().forEach(ProcessHandle::destroyForcibly);
    server.destroyForcibly().onExit().join();
    portMapper.destroyForcibly().onExit().join();
  }
}
