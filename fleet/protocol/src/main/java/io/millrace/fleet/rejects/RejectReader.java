package io.millrace.fleet.rejects;

import io.millrace.catalog.RejectFile;
import io.millrace.storage.DeepStorage;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Reads those of a file's rejects that still count. */
public final class RejectReader implements Closeable {
  private final RejectFile file;
  private final DataInputStream in;

  public RejectReader(DeepStorage storage, RejectFile file) throws IOException {
    this.file = file;
    in = new DataInputStream(file.open(storage));
  }

  /** Null at the end. */
  public @Nullable Reject next() throws IOException {
    Reject reject = Reject.readFrom(in);
    // A file that still has its groups has not been narrowed.
    while (reject != null && file.groups() == null && !reject.input().overlaps(file.inputs())) {
      reject = Reject.readFrom(in);
    }
    return reject;
  }

  public void forEach(IOConsumer<Reject> visitor) throws IOException {
    for (Reject reject = next(); reject != null; reject = next()) {
      visitor.accept(reject);
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
