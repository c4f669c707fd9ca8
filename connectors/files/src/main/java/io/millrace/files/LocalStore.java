package io.millrace.files;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.StartOverException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Files on this machine. Each is checked again when it is opened, since a link can change. */
record LocalStore(LocalSource source, Consumer<Path> check) implements FileStore {
  @Override
  public List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path file : source.find()) {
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
}
