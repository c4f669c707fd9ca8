package io.millrace.files;

import io.millrace.chunk.BadInputException;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.read.FileInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableSet;
import java.util.stream.Stream;

/** Files on this machine. */
public sealed interface LocalSource extends BatchSource permits LocalFiles, LocalGlob {
  /** Throws {@link BadInputException} if there are none. */
  NavigableSet<Path> find() throws IOException;

  /** Whether it names the file of this path. */
  boolean includes(String path);

  @Override
  default BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new FileInput(pipeline, new LocalStore(this, context.fileCheck()));
  }

  /** Adds the files under a folder that it includes. */
  default NavigableSet<Path> addUnder(Path folder, String pattern, NavigableSet<Path> files)
      throws IOException {
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      all.filter(file -> includes(file.toString()))
          .filter(Files::isRegularFile)
          .forEach(files::add);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    if (files.isEmpty()) {
      throw new BadInputException("no file under " + folder + " matches \"" + pattern + "\"");
    }
    return files;
  }
}
