package io.millrace.files;

import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.plugin.Plugins;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.IOUtils;

/** Files of JSON lines in a folder of this machine. */
public record LocalSink(Path path) implements Sink, FileRows.Folder {
  @Override
  public RowSink open(Plugins plugins) {
    return new FileRows(this);
  }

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

  /** Reads its part of a spec. */
  public static final class Type implements SinkType {
    @Override
    public String type() {
      return "local";
    }

    @Override
    public Sink read(SpecNode sink) {
      return new LocalSink(ExternalResources.folderToWrite(sink.require("path")));
    }
  }
}
