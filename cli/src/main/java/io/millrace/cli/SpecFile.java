package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.pipeline.Pipeline;
import io.millrace.spec.DruidSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A spec that was named on the command line. */
record SpecFile(String text, Pipeline pipeline) {
  /** Reads and compiles it, and shows its warnings. */
  static SpecFile read(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      throw new CommandException(path + " is a folder, not a spec");
    }
    String text;
    try (InputStream in = Files.newInputStream(path)) {
      text = new String(in.readNBytes(DruidSpec.MAX_BYTES + 1), UTF_8);
    }
    DruidSpec spec = DruidSpec.read(text, Path.of("").toAbsolutePath());
    spec.warnings().forEach(Messages::warn);
    return new SpecFile(text, spec.pipeline());
  }
}
