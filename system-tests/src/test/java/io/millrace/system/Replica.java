package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** One service in a process of its own. Killed and started again, it finds its old state folder. */
final class Replica implements AutoCloseable {
  private final String service;
  private final String name;
  private final Map<String, String> settings = new HashMap<>();
  private final Api api = new Api(Checkout.freePort());
  private Process process;

  /** The overrides are environment variables. */
  Replica(String service, String servers, Path folder, Map<String, String> overrides) {
    this.service = service;
    name = service + "-" + api.port();
    settings.put("MILLRACE_BOOTSTRAP_SERVERS", servers);
    settings.put("MILLRACE_PARTITIONS", "4");
    settings.put("MILLRACE_DEEP_STORAGE", folder.resolve("deep").toString());
    settings.put("MILLRACE_STATE_DIR", folder.resolve(name).toString());
    settings.put("MILLRACE_FILE_ROOTS", folder.toString());
    settings.put("QUARKUS_HTTP_PORT", String.valueOf(api.port()));
    if (service.equals("rollup-service") || service.equals("segment-writer")) {
      settings.put("MILLRACE_MEMBER_ID", name);
    }
    settings.putAll(overrides);
    start();
  }

  Process process() {
    return process;
  }

  String log() throws IOException {
    return Files.readString(Path.of("target/logs", name + ".log"));
  }

  Api api() {
    return api;
  }

  void start() {
    ProcessBuilder command = Checkout.command("millrace-service", service);
    command.environment().putAll(settings);
    process = Checkout.start(command, name);
  }

  /** {@code kill -9}. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** {@code kill}, as Kubernetes does when it scales down. */
  void stop() {
    process.destroy();
    assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(1));
  }

  @Override
  public void close() {
    kill();
  }
}
