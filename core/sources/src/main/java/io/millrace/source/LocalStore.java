package io.millrace.source;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.StartOverException;
import io.millrace.pipeline.Source;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Files on this machine. Each is checked again when it is opened, since a link can change. */
record LocalStore(Source source, Consumer<Path> check) implements FileStore {
  @Override
  public List<Entry> list() throws IOException {
    SortedSet<Path> files = new TreeSet<>();
    String pattern;
    Path folder;
    if (source instanceof Source.LocalFiles local) {
      files.addAll(local.files());
      folder = local.baseDir();
      pattern = local.filter();
    } else {
      folder = ((Source.LocalGlob) source).root();
      pattern = ((Source.LocalGlob) source).glob();
    }
    if (folder != null) {
      files.addAll(under(folder));
    }
    if (files.isEmpty()) {
      throw new BadInputException("no file under " + folder + " matches \"" + pattern + "\"");
    }
    List<Entry> entries = new ArrayList<>();
    for (Path file : files) {
      check.accept(file);
      if (!Files.isRegularFile(file)) {
        throw new BadInputException(
            file + (Files.exists(file) ? " is not a file" : " does not exist"));
      }
      entries.add(new Entry(file.toString(), Files.size(file), null));
    }
    return entries;
  }

  @Override
  public InputStream open(Entry file, long offset, long end) throws IOException {
    FileChannel channel = FileChannel.open(path(file.name()));
    if (offset > channel.size()) {
      channel.close();
      throw new StartOverException("it has become shorter");
    }
    return Channels.newInputStream(channel.position(offset));
  }

  @Override
  public Path path(String name) {
    Path file = Path.of(name);
    check.accept(file);
    return file;
  }

  private List<Path> under(Path folder) throws IOException {
    if (source instanceof Source.LocalFiles && !Files.isDirectory(folder)) {
      throw new BadInputException("baseDir " + folder + " is not a folder");
    }
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(file -> source.includes(file.toString()))
          .filter(Files::isRegularFile)
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
