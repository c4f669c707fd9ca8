package io.millrace.morphline.command.tree;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.morphline.host.BaseReader;
import io.millrace.morphline.host.Site;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.kitesdk.morphline.api.Record;

/** One record for each datum of Avro that has no container, in binary or JSON. */
public final class ReadAvro extends BaseReader {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Schema writerSchema;
  private final GenericDatumReader<Object> datums;
  private final boolean isJson;

  public ReadAvro(Site site) {
    super(site);
    Schema writer = AvroSchemas.read(site, getConfigs(), "writerSchema");
    Schema reader = AvroSchemas.read(site, getConfigs(), "readerSchema");
    isJson = getConfigs().getBoolean(getConfig(), "isJson", false);
    validateArguments();
    if (writer == null) {
      throw new IllegalArgumentException(
          "Avro without a container needs a writer schema: give writerSchemaString or writerSchemaFile");
    }
    writerSchema = writer;
    datums = new DatumReader(writer, requireNonNullElse(reader, writer));
  }

  @Override
  protected boolean doProcess(Record input, InputStream stream) throws IOException {
    return isJson ? readJson(input, stream) : readBinary(input, stream.readAllBytes());
  }

  private boolean readBinary(Record input, byte[] bytes) throws IOException {
    BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, null);
    while (!decoder.isEnd()) {
      int before = decoder.inputStream().available();
      Object datum;
      try {
        datum = datums.read(null, decoder);
      } catch (EOFException e) {
        throw new IOException("the Avro input is truncated", e);
      }
      if (decoder.inputStream().available() == before) {
        throw new IOException("the writer schema describes no bytes, but the input has some");
      }
      if (!emit(input, datum, AvroSchemas.MIME_TYPE)) {
        return false;
      }
    }
    return true;
  }

  /** Avro's decoder cannot tell a clean end from a cut, so Jackson finds where values end. */
  private boolean readJson(Record input, InputStream stream) throws IOException {
    try (JsonParser parser = JSON.createParser(stream)) {
      while (parser.nextToken() != null) {
        String value = JSON.readTree(parser).toString();
        Object datum;
        try {
          datum = datums.read(null, DecoderFactory.get().jsonDecoder(writerSchema, value));
        } catch (AvroRuntimeException e) {
          reject(input, value, e);
          continue;
        }
        if (!emit(input, datum, AvroSchemas.MIME_TYPE)) {
          return false;
        }
      }
      return true;
    }
  }
}
