package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** How a command ended, and what it printed. */
record Ran(int status, List<String> out, String err) {
  /** Runs {@code millrace} in a folder, in a time zone that is far from UTC. */
  static Ran millrace(Path folder, Object... arguments) throws IOException {
    Path out = Files.createTempFile(folder, "out", "");
    Path err = Files.createTempFile(folder, "err", "");
    ProcessBuilder command = Checkout.command("millrace", arguments);
    String hosts = System.getProperty("jdk.net.hosts.file");
    command
        .environment()
        .merge(
            "JAVA_OPTS",
            " -Duser.timezone=Pacific/Chatham"
                + (hosts == null ? "" : " -Djdk.net.hosts.file=" + hosts),
            String::concat);
    Process process =
        command
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(3));
    } finally {
      process.destroyForcibly();
    }
    return new Ran(process.exitValue(), Files.readAllLines(out), Files.readString(err));
  }
}
