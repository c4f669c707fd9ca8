package io.millrace.fleet.access;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.Loopback;
import io.millrace.fleet.settings.SettingFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/**
 * The folders that may be read. An entry that starts with {@code !} names a folder or file that may
 * not.
 */
public record FileRoots(List<String> entries) {
  private static final String EXCEPT = "!";

  /** Those that the settings allow. Only an API on loopback has a root by default. */
  static FileRoots of(FleetSettings settings, Config config) {
    boolean local =
        config.getOptionalValue("quarkus.http.host", String.class).filter(Loopback::is).isPresent();
    return new FileRoots(
            settings.fileRoots().orElse(local ? List.of(Path.of(".")) : List.of()).stream()
                .map(Path::toString)
                .map(
                    entry ->
                        (entry.startsWith(EXCEPT) ? EXCEPT : "")
                            + folder(entry).toAbsolutePath().normalize())
                .toList())
        .without(SettingFiles.of(settings, config));
  }

  FileRoots without(Collection<String> files) {
    return new FileRoots(
        Stream.concat(entries.stream(), files.stream().map(file -> EXCEPT + file))
            .distinct()
            .toList());
  }

  List<String> takenOut() {
    return entries.stream()
        .filter(entry -> entry.startsWith(EXCEPT))
        .map(entry -> folder(entry).toString())
        .toList();
  }

  /** By its name alone, which tells nothing about what exists. */
  boolean hold(Path file) {
    return hold(file, byFolder(folder -> folder));
  }

  /**
   * By where its links lead. A file that does not exist leads nowhere, and its reader will say so.
   */
  boolean holdTargetOf(Path file) {
    return holdingTargets().test(file);
  }

  /** For many files at once. It follows the roots' own links only once, so it must not be kept. */
  Predicate<Path> holdingTargets() {
    Supplier<ListMultimap<Path, String>> roots =
        Suppliers.memoize(() -> byFolder(FileRoots::target));
    // A hard link is known only by the file that it shares.
    Supplier<Set<Object>> barred =
        Suppliers.memoize(
            () ->
                takenOut().stream()
                    .map(Path::of)
                    .filter(Files::isRegularFile)
                    .map(FileRoots::identity)
                    .collect(Collectors.toSet()));
    return file ->
        !Files.exists(file)
            || (hold(target(file), roots.get()) && !barred.get().contains(identity(file)));
  }

  /** Does not say where the secrets are. */
  String refusal(String file) {
    return "%s is outside the folders that the API may read (millrace.file-roots): %s, less what the fleet's settings name"
        .formatted(file, entries.stream().filter(entry -> !entry.startsWith(EXCEPT)).toList());
  }

  private ListMultimap<Path, String> byFolder(UnaryOperator<Path> resolve) {
    return Multimaps.index(entries, entry -> resolve.apply(folder(entry)));
  }

  /** The nearest folder around the file decides. */
  private static boolean hold(Path file, ListMultimap<Path, String> byFolder) {
    for (Path around = file; around != null; around = around.getParent()) {
      List<String> named = byFolder.get(around);
      if (!named.isEmpty()) {
        return named.stream().noneMatch(entry -> entry.startsWith(EXCEPT));
      }
    }
    return false;
  }

  private static Path folder(String entry) {
    return Path.of(entry.startsWith(EXCEPT) ? entry.substring(EXCEPT.length()) : entry);
  }

  private static Object identity(Path file) {
    try {
      return requireNonNullElse(
          Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path target(Path path) {
    try {
      return Files.exists(path) ? path.toRealPath() : path;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
