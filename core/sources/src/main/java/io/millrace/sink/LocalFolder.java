package io.millrace.sink;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.IOUtils;

/** A folder of this machine, as a sink. */
record LocalFolder(Path path) implements FileRows.Folder {
  @Override
  public void make() throws IOException {
    Files.createDirectories(path);
  }

  @Override
  public FileRows.Appendix create(String name) throws IOException {
    FileChannel file =
        FileChannel.open(
            path.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    return new FileRows.Appendix() {
      @Override
      public void append(byte[] lines) throws IOException {
        IOUtils.write(lines, Channels.newOutputStream(file));
        file.force(false);
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }
}
