package io.millrace.cli;

import io.millrace.dialect.AddaxFile;
import io.millrace.dialect.lily.LilySpec;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Option;

/** What a spec leaves to its command line. */
final class SpecParameters {
  private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\\S)++");

  private final Map<String, String> values = new LinkedHashMap<>();
  private LocalSettings settings = LocalSettings.NONE;

  @Option(
      names = "--param",
      paramLabel = "NAME=VALUE",
      description = "A variable of an Addax job, or a parameter of a Lily indexer definition.")
  void setParameters(List<String> pairs) {
    for (String pair : pairs) {
      if (!pair.contains("=")) {
        throw new IllegalArgumentException("--param must be NAME=VALUE");
      }
      values.put(StringUtils.substringBefore(pair, "="), StringUtils.substringAfter(pair, "="));
    }
  }

  @Option(
      names = "--plugins",
      paramLabel = "DIR",
      description = "Jars of plugins, morphline commands and JDBC drivers.")
  void setPlugins(Path folder) {
    settings = settings.with("millrace.plugins-dir", folder);
  }

  @Option(
      names = "-p",
      paramLabel = "\"-DNAME=VALUE ...\"",
      description = "The same, as Addax takes them.")
  void setProperties(String line) {
    for (String word :
        WORD.matcher(line)
            .results()
            .map(found -> found.group().replaceAll("'([^']*)'", "$1"))
            .toList()) {
      if (!word.matches("(?s)-D\\w+=.*")) {
        throw new IllegalArgumentException("each of -p must be -DNAME=VALUE");
      }
      values.put(
          StringUtils.substringBetween(word, "-D", "="), StringUtils.substringAfter(word, "="));
    }
  }

  LocalSettings settings() {
    return settings;
  }

  String applyTo(String spec) {
    if (AddaxFile.isOne(spec)) {
      return AddaxFile.complete(spec, values, LocalFleet.CLOCK.instant());
    }
    if (LilySpec.isOne(spec)) {
      return LilySpec.convert(spec, values).toString();
    }
    if (!values.isEmpty()) {
      throw new CommandException("--param is only for an Addax job or a Lily indexer definition");
    }
    return spec;
  }
}
