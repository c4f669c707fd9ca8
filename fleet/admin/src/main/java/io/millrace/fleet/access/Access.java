package io.millrace.fleet.access;

import com.google.common.base.Splitter;
import io.millrace.chunk.BadInputException;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.eclipse.microprofile.config.Config;

/**
 * What a spec that is sent to the API may reach.
 *
 * @param hosts patterns of a name, a name and port, {@code s3://bucket} or a JDBC address, with
 *     {@code *} for any text
 * @param variables patterns of the environment variables that may serve as secrets
 */
public record Access(
    FileRoots fileRoots,
    List<String> hosts,
    List<String> variables,
    List<String> outputRoots,
    List<String> ports,
    boolean code) {
  /** {@code named} are the files that the settings of the fleet's other processes name. */
  public static Access of(FleetSettings settings, Config config, Collection<String> named) {
    return new Access(
        FileRoots.of(settings, config).without(named),
        settings.allowedHosts().orElse(List.of()),
        settings.allowedVariables().orElse(List.of()),
        absolute(settings.outputRoots().orElse(List.of())),
        settings.flumePorts().orElse(List.of()),
        settings.allowCode());
  }

  /** With the roots that a job was accepted under, which this process may not have been given. */
  public Access withRoots(List<String> accepted) {
    return new Access(
        new FileRoots(accepted).without(fileRoots.takenOut()),
        hosts,
        variables,
        outputRoots,
        ports,
        code);
  }

  /** Tells the sender nothing about what exists outside the roots. */
  public void check(List<RequiredAccess> needs) {
    for (RequiredAccess need : needs) {
      if (!allows(need.kind(), need.what())) {
        throw new SpecException(need.path(), refusal(need.kind(), need.what()));
      }
    }
  }

  /** What a morphline may do. The commands in the plugins folder are the operator's own. */
  public boolean allows(io.millrace.morphline.Access wish) {
    String what = wish.target();
    return switch (wish.kind()) {
      case CODE -> code;
      case PLUGIN, RESOURCE -> true;
      case READ_FILE -> allows(RequiredAccess.Kind.FILE, what);
      case WRITE_FILE -> allows(RequiredAccess.Kind.OUTPUT, what);
      case VARIABLE -> what.equals("HOSTNAME") || allows(RequiredAccess.Kind.VARIABLE, what);
      case URL -> false;
      case SOLR ->
          Splitter.on(',')
              .trimResults()
              .splitToStream(
                  what.replaceFirst("^\\w+://([^/?#]*@)?", "").replaceFirst("[/?#].*", ""))
              .allMatch(this::allowsHost);
    };
  }

  /** Takes a name and port, or {@code s3://bucket}. */
  public boolean allowsHost(String host) {
    return matches(hosts, host) || matches(hosts, host.replaceFirst(":\\d+$", ""));
  }

  /** Checks each file that one source finds, and throws {@link BadInputException} to refuse it. */
  Consumer<Path> fileCheck() {
    Predicate<Path> held = fileRoots.holdingTargets();
    return file -> {
      if (!held.test(file)) {
        throw new BadInputException(fileRoots.refusal(file.toString()));
      }
    };
  }

  private boolean allows(RequiredAccess.Kind kind, String what) {
    return switch (kind) {
      case FILE -> fileRoots.hold(Path.of(what)) && fileRoots.holdTargetOf(Path.of(what));
      case OUTPUT -> outputRoots.stream().anyMatch(Path.of(what)::startsWith);
      case HOST -> allowsHost(what);
      case JDBC ->
          matches(
              hosts.stream().filter(pattern -> pattern.strip().matches("(?i)\\*|jdbc:.*")).toList(),
              what);
      case VARIABLE -> matches(variables, what);
      case PORT -> matches(ports, what);
    };
  }

  private String refusal(RequiredAccess.Kind kind, String what) {
    return switch (kind) {
      case FILE -> fileRoots.refusal(what);
      case OUTPUT ->
          what + " is outside the folders that the API may write to (millrace.output-roots)";
      case HOST -> what + " is not among the hosts that the API may reach (millrace.allowed-hosts)";
      case JDBC ->
          "the API may use a plugin's driver, or parameters that read files or load classes, only if a pattern such as jdbc:h2:tcp://db/* in millrace.allowed-hosts matches the whole address";
      case VARIABLE ->
          what + " is not among the variables that the API may read (millrace.allowed-variables)";
      case PORT -> what + " is not among the ports that the API may open (millrace.flume-ports)";
    };
  }

  private static List<String> absolute(List<Path> folders) {
    return folders.stream().map(folder -> folder.toAbsolutePath().normalize().toString()).toList();
  }

  private static boolean matches(List<String> patterns, String name) {
    return patterns.stream()
        .anyMatch(
            pattern -> FilenameUtils.wildcardMatch(name, pattern.strip(), IOCase.INSENSITIVE));
  }
}
