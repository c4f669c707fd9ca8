package io.millrace.system;

import io.millrace.cli.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Path;

/** A real broker in a process of its own, so that it can be killed. */
final class BrokerProcess implements AutoCloseable {
  private final Path folder;
  private final int port = Checkout.freePort();
  private Process process;

  BrokerProcess(Path folder) {
    this.folder = folder;
    start();
  }

  public static void main(String[] args) throws IOException {
    try (EmbeddedBroker broker = new EmbeddedBroker(Path.of(args[0]), Integer.parseInt(args[1]))) {
      System.out.println("listening on " + broker.address());
      // Ends with the test, even if the test is killed.
      System.in.readAllBytes();
    }
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  Process process() {
    return process;
  }

  void start() {
    ProcessBuilder java =
        Checkout.java(
            "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
            "-cp",
            System.getProperty("java.class.path"),
            BrokerProcess.class.getName(),
            folder.toString(),
            String.valueOf(port));
    process = Checkout.start(java, "broker");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
