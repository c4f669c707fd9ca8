package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.pipeline.Source;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** One file of a batch source. */
public record Split(String name, long bytes) {
  /** Lists a source's files by name, or throws {@link BadInputException} if it has none. */
  public static List<Split> list(Source source) throws IOException {
    if (source instanceof Source.Inline inline) {
      return List.of(new Split("inline data", inline.data().getBytes(UTF_8).length));
    }
    if (!(source instanceof Source.LocalFiles local)) {
      throw new BadInputException("a Kafka supervisor spec names no files; give some to read");
    }
    SortedSet<Path> files = new TreeSet<>(local.files());
    if (local.baseDir() != null) {
      files.addAll(matching(local.baseDir(), local.filter()));
    }
    if (files.isEmpty()) {
      throw new BadInputException(
          "no file under " + local.baseDir() + " matches \"" + local.filter() + "\"");
    }
    List<Split> splits = new ArrayList<>();
    for (Path file : files) {
      if (!Files.isRegularFile(file)) {
        throw new BadInputException(
            file + (Files.exists(file) ? " is not a file" : " does not exist"));
      }
      splits.add(new Split(file.toString(), Files.size(file)));
    }
    return splits;
  }

  public InputStream open(Source source) throws IOException {
    return source instanceof Source.Inline inline
        ? new ByteArrayInputStream(inline.data().getBytes(UTF_8))
        : Files.newInputStream(Path.of(name));
  }

  private static List<Path> matching(Path baseDir, String filter) throws IOException {
    if (!Files.isDirectory(baseDir)) {
      throw new BadInputException("baseDir " + baseDir + " is not a folder");
    }
    try (Stream<Path> all = Files.walk(baseDir, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(file -> FilenameUtils.wildcardMatch(file.getFileName() + "", filter))
          .filter(Files::isRegularFile)
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
