package io.millrace.morphline.command.tree;

import io.millrace.morphline.host.BaseReader;
import io.millrace.morphline.host.Site;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableByteArrayInput;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;

/** One record for each datum of an Avro file. */
public final class ReadAvroContainer extends BaseReader {
  private final @Nullable Schema readerSchema;

  public ReadAvroContainer(Site site) {
    super(site);
    readerSchema = AvroSchemas.read(site, getConfigs(), "readerSchema");
    // Accepted for Kite's sake: each file is resolved against its own schema.
    getConfigs().getInt(getConfig(), "schemaCacheCapacity", 0);
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record input, InputStream stream) throws IOException {
    byte[] bytes = stream.readAllBytes();
    try (DataFileReader<Object> file =
        new DataFileReader<>(
            new SeekableByteArrayInput(bytes), new DatumReader(null, readerSchema))) {
      while (file.hasNext()) {
        if (!emit(input, file.next(), AvroSchemas.MIME_TYPE)) {
          return false;
        }
      }
      // Avro takes the end of input inside a block for the end of the file.
      if (file.previousSync() != bytes.length) {
        throw new EOFException("the Avro input is truncated");
      }
      return true;
    }
  }
}
