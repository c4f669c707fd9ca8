package io.millrace.cli;

import io.millrace.spec.LilySpec;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** What a spec leaves to its command line. */
final class SpecParameters {
  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "A parameter of a Lily indexer definition, such as solr.zk.")
  private Map<String, String> values = new LinkedHashMap<>();

  @Option(
      names = "--plugins",
      paramLabel = "DIR",
      description = "Jars of your own morphline commands, and JDBC drivers.")
  void setPlugins(Path folder) {
    System.setProperty("millrace.plugins-dir", LocalFleet.literal(folder));
  }

  String applyTo(String spec) {
    if (LilySpec.isOne(spec)) {
      return LilySpec.convert(spec, values).toString();
    }
    if (!values.isEmpty()) {
      throw new CommandException("--param is only for a Lily indexer definition");
    }
    return spec;
  }
}
