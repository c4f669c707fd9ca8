package io.millrace.format.avro;

import static java.util.Objects.requireNonNullElse;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.format.RecordChunks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Cuts an Avro container file into its records, which stay encoded. */
final class AvroChunks extends RecordChunks {
  private final DataFileStream<Object> file;
  private final Framing framing;
  private final @Nullable Schema readerSchema;
  private final GenericDatumReader<Object> resolver;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
  private long leftInBlock;
  private long toSkip;

  AvroChunks(@Nullable Schema readerSchema, InputStream content, Chunk.Place start)
      throws IOException {
    super(start);
    content.mark(DataFileConstants.MAGIC.length);
    if (!Arrays.equals(
        content.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw new BadInputException("it is not an Avro container file");
    }
    content.reset();
    try {
      file = new DataFileStream<>(content, new GenericDatumReader<>());
    } catch (AvroRuntimeException e) {
      throw new BadInputException("its header cannot be read: " + e.getMessage());
    }
    this.readerSchema = readerSchema;
    Schema result = requireNonNullElse(readerSchema, file.getSchema());
    resolver = new GenericDatumReader<>(file.getSchema(), result);
    framing = new Framing.AvroRecords(result.toString());
    toSkip = start.offset();
  }

  @Override
  protected boolean readNext() throws IOException {
    try {
      for (; hasRecord(); toSkip--) {
        leftInBlock--;
        if (toSkip == 0) {
          copyRecord();
          return true;
        }
        GenericDatumReader.skip(file.getSchema(), decoder);
      }
      return false;
    } catch (AvroRuntimeException
        | IndexOutOfBoundsException
        | UnsupportedOperationException
        | StackOverflowError e) {
      throw new BadInputException("its records cannot be read: " + e.getMessage());
    }
  }

  @Override
  protected Framing framing() {
    return framing;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private boolean hasRecord() throws IOException {
    if (leftInBlock == 0 && file.hasNext()) {
      leftInBlock = file.getBlockCount();
      block = file.nextBlock();
      decoder =
          DecoderFactory.get()
              .binaryDecoder(
                  block.array(),
                  block.arrayOffset() + block.position(),
                  block.remaining(),
                  decoder);
    }
    // The library takes a file that ends inside a block for ended, but still counts that block's
    // records.
    if (leftInBlock == 0 && file.hasNext()) {
      throw new BadInputException("it is cut short");
    }
    return leftInBlock > 0;
  }

  private void copyRecord() throws IOException {
    if (readerSchema != null) {
      ByteArrayOutputStream resolved = new ByteArrayOutputStream();
      new GenericDatumWriter<>(readerSchema)
          .write(
              resolver.read(null, decoder),
              EncoderFactory.get().directBinaryEncoder(resolved, null));
      records.add(resolved.toByteArray());
      return;
    }
    int before = decoder.inputStream().available();
    GenericDatumReader.skip(file.getSchema(), decoder);
    records.add(
        block.array(),
        block.arrayOffset() + block.limit() - before,
        before - decoder.inputStream().available());
  }
}
