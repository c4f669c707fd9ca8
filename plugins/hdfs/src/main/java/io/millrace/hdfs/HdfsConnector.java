package io.millrace.hdfs;

import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.sink.FileRows;
import io.millrace.sink.RowSink;
import io.millrace.source.BatchInput;
import io.millrace.source.Connector;
import io.millrace.source.FileInput;
import java.io.IOException;
import java.net.URI;
import java.util.EnumSet;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;
import org.jspecify.annotations.Nullable;

/** Reads and writes the files of HDFS. */
public final class HdfsConnector implements Connector {
  @Override
  public @Nullable BatchInput input(Pipeline pipeline, Source source) {
    return source instanceof Source.Hdfs files
        ? new FileInput(pipeline, new HdfsStore(files.glob()))
        : null;
  }

  @Override
  public @Nullable RowSink sink(Sink sink) {
    return sink instanceof Sink.Folder folder && folder.location().getScheme().equals("hdfs")
        ? new FileRows(new HdfsFolder(folder.location()))
        : null;
  }

  private record HdfsFolder(URI location) implements FileRows.Folder {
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
  }
}
