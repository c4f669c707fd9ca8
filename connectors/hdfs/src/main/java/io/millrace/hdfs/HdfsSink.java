package io.millrace.hdfs;

import io.millrace.files.FileRows;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.net.URI;
import java.util.EnumSet;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;

/** Files of JSON lines in a folder of HDFS. */
public record HdfsSink(URI location) implements Sink, FileRows.Folder {
  @Override
  public RowSink open(Plugins plugins) {
    return new FileRows(this);
  }

  @Override
  public void make() throws IOException {
    var unused = Hadoop.fileSystem(location).mkdirs(new Path(location));
  }

  @Override
  public FileRows.Appendix create(String name) throws IOException {
    // An erasure-coded file ignores hsync, without a word.
    FSDataOutputStream file =
        Hadoop.newFile(new Path(new Path(location), name)).replicate().build();
    return new FileRows.Appendix() {
      /**
       * The name node is told the new length, since a reader that lists the folder goes by that.
       */
      @Override
      public void append(byte[] lines) throws IOException {
        file.write(lines);
        ((HdfsDataOutputStream) file)
            .hsync(EnumSet.of(HdfsDataOutputStream.SyncFlag.UPDATE_LENGTH));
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
      return "hdfs";
    }

    @Override
    public Sink read(SpecNode sink) {
      SpecNode path = sink.require("path");
      return new HdfsSink(Hadoop.address(path, path.text()));
    }
  }
}
