package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import io.millrace.cli.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.awaitility.core.ConditionFactory;

/** The built project, and processes started from it. */
final class Checkout {
  static final Path ROOT = Path.of(System.getProperty("millrace-checkout"));

  private Checkout() {}

  /** A script in {@code bin}. Tests start many JVMs on few cores, so each compiles little. */
  static ProcessBuilder command(String script, Object... arguments) {
    List<String> words = Lists.newArrayList(ROOT.resolve("bin").resolve(script).toString());
    Arrays.stream(arguments).map(String::valueOf).forEach(words::add);
    ProcessBuilder builder = new ProcessBuilder(words);
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return builder;
  }

  /** Starts {@code millrace serve} in a folder, publishing every second. */
  static Process serve(Path folder, Api api, int kafkaPort, Path... specs) {
    ProcessBuilder serve =
        command(
            "millrace",
            "serve",
            "--port",
            api.port(),
            "--kafka-port",
            kafkaPort,
            "--publish-period",
            "1s");
    Arrays.stream(specs).map(Path::toString).forEach(serve.command()::add);
    return start(serve.directory(folder.toFile()), "serve-" + api.port());
  }

  /** Starts a process whose output is added to a log under {@code target}. */
  static Process start(ProcessBuilder builder, String logName) {
    try {
      Path log = Files.createDirectories(Path.of("target/logs")).resolve(logName + ".log");
      return builder
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void signal(Process process, String signal) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  /** A JVM like this one, that compiles little. */
  static ProcessBuilder java(String... arguments) {
    List<String> words =
        Lists.newArrayList(
            Path.of(System.getProperty("java.home"), "bin/java").toString(),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1");
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words);
  }

  static int freePort() {
    try {
      return EmbeddedBroker.freePort(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static ConditionFactory eventually(String what) {
    return await(what)
        .atMost(Duration.ofSeconds(Long.getLong("patience-seconds", 180)))
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions();
  }
}
