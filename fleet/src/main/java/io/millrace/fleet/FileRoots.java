package io.millrace.fleet;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The folders that may be read. An entry that starts with {@code !} names one that may not. */
public record FileRoots(List<String> entries) {
  public static final String EXCEPT = "!";

  /** The fleet's own folders hold secrets, so they are left out of any root. */
  static FileRoots of(FleetSettings settings) {
    return new FileRoots(
        Stream.concat(
                settings.fileRoots().stream().map(Path::toString),
                Stream.concat(Stream.of(settings.stateDir()), settings.apiTokensDir().stream())
                    .map(own -> EXCEPT + own))
            .map(
                entry ->
                    (entry.startsWith(EXCEPT) ? EXCEPT : "")
                        + folder(entry).toAbsolutePath().normalize())
            .toList());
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
    return file -> !Files.exists(file) || hold(target(file), roots.get());
  }

  String refusal(String file) {
    return file + " is outside the folders that the API may read (millrace.file-roots): " + entries;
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

  private static Path target(Path path) {
    try {
      return Files.exists(path) ? path.toRealPath() : path;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
