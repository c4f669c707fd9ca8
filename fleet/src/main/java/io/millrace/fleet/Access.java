package io.millrace.fleet;

import io.millrace.format.BadInputException;
import io.millrace.format.Split;
import io.millrace.pipeline.Source;
import io.millrace.spec.Need;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * What a spec that is sent to the API may reach.
 *
 * @param hosts patterns of a name, a name and port, {@code s3://bucket} or a JDBC address, with
 *     {@code *} for any text
 * @param variables patterns of the environment variables that may serve as secrets
 */
public record Access(List<String> fileRoots, List<String> hosts, List<String> variables) {
  public static Access of(FleetSettings settings) {
    return new Access(
        settings.fileRoots().stream()
            .map(root -> root.toAbsolutePath().normalize().toString())
            .toList(),
        settings.allowedHosts().orElse(List.of()),
        settings.allowedVariables().orElse(List.of()));
  }

  /** Checks what is written, which tells the sender nothing about what exists. */
  public void check(List<Need> needs) {
    for (Need need : needs) {
      String what = need.what();
      String refusal =
          switch (need.kind()) {
            case FILE ->
                fileRoots.stream().anyMatch(Path.of(what)::startsWith)
                    ? null
                    : outside(what, fileRoots);
            case HOST ->
                allowsHost(what)
                    ? null
                    : what
                        + " is not among the hosts that the API may reach (millrace.allowed-hosts)";
            case JDBC ->
                hosts.stream()
                        .anyMatch(
                            pattern ->
                                pattern.strip().matches("(?i)\\*|jdbc:.*")
                                    && matches(List.of(pattern), what))
                    ? null
                    : "the API may use a plugin's driver, or parameters that read files or load classes, only if a pattern such as jdbc:h2:tcp://db/* in millrace.allowed-hosts matches the whole address";
            case VARIABLE ->
                matches(variables, what)
                    ? null
                    : what
                        + " is not among the variables that the API may read (millrace.allowed-variables)";
          };
      if (refusal != null) {
        throw new SpecException(need.path(), refusal);
      }
    }
  }

  /** Takes a name and port, or {@code s3://bucket}. */
  public boolean allowsHost(String host) {
    return matches(hosts, host) || matches(hosts, host.replaceFirst(":\\d+$", ""));
  }

  /** Checks where the links among a job's files lead, or throws {@link BadInputException}. */
  public static void checkTargets(List<String> roots, Source source, List<Split> splits)
      throws IOException {
    List<Path> allowed = new ArrayList<>();
    for (String root : roots) {
      if (Files.exists(Path.of(root))) {
        allowed.add(Path.of(root).toRealPath());
      }
    }
    for (Split split : splits) {
      Source part = source.parts().get(split.part());
      if ((part instanceof Source.LocalFiles || part instanceof Source.LocalGlob)
          && allowed.stream().noneMatch(Path.of(split.name()).toRealPath()::startsWith)) {
        throw new BadInputException(outside(split.name(), roots));
      }
    }
  }

  private static boolean matches(List<String> patterns, String name) {
    return patterns.stream()
        .anyMatch(
            pattern -> FilenameUtils.wildcardMatch(name, pattern.strip(), IOCase.INSENSITIVE));
  }

  private static String outside(String file, List<String> roots) {
    return file + " is outside the folders that the API may read (millrace.file-roots): " + roots;
  }
}
