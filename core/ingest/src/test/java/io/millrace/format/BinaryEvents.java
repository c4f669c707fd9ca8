package io.millrace.format;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.millrace.format.protobuf.ProtobufDescriptors;
import io.millrace.ingest.Ingested;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Events that the formats' own libraries encode. */
public final class BinaryEvents {
  public static final FileDescriptorProto PROTO =
      parse(
          """
          name: "reading.proto" package: "mill" syntax: "proto3"
          dependency: "google/protobuf/timestamp.proto" dependency: "google/protobuf/wrappers.proto"
          message_type { name: "Reading"
            field { name: "ts" number: 1 type: TYPE_INT64 }
            field { name: "site_name" number: 2 type: TYPE_STRING }
            field { name: "gate" number: 3 type: TYPE_MESSAGE type_name: ".mill.Gate" }
            field { name: "levels" number: 4 type: TYPE_SINT32 label: LABEL_REPEATED }
            field { name: "state" number: 5 type: TYPE_ENUM type_name: ".mill.State" }
            field { name: "seen" number: 6 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
            field { name: "big" number: 7 type: TYPE_UINT64 }
            field { name: "spare" number: 8 type: TYPE_MESSAGE type_name: ".google.protobuf.Int32Value" }
            field { name: "labels" number: 9 type: TYPE_MESSAGE type_name: ".mill.Reading.LabelsEntry" label: LABEL_REPEATED }
            nested_type { name: "LabelsEntry" options { map_entry: true }
              field { name: "key" number: 1 type: TYPE_STRING } field { name: "value" number: 2 type: TYPE_UINT32 } } }
          message_type { name: "Gate"
            field { name: "height" number: 1 type: TYPE_DOUBLE }
            field { name: "next" number: 2 type: TYPE_MESSAGE type_name: ".mill.Gate" } }
          enum_type { name: "State" value { name: "OK" number: 0 } value { name: "FAULT" number: 1 } }""");

  public static final byte[] DESCRIPTOR_SET =
      FileDescriptorSet.newBuilder().addFile(PROTO).build().toByteArray();
  private static final Descriptor READING =
      ProtobufDescriptors.messageType(DESCRIPTOR_SET, "Reading");

  private BinaryEvents() {}

  /** A {@code Reading}, from Protobuf's text form. */
  public static byte[] protobuf(String text) throws IOException {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(READING);
    TextFormat.merge(text, message);
    return message.build().toByteArray();
  }

  /** A record, from Avro's JSON form. Single quotes stand for double ones in both. */
  public static byte[] avro(String schemaText, String json) throws IOException {
    var schema = new Schema.Parser().parse(Ingested.json(schemaText));
    Object record =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, Ingested.json(json)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new GenericDatumWriter<>(schema)
        .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  public static byte[] framed(int magic, int id, byte[]... rest) {
    return Bytes.concat(new byte[] {(byte) magic}, Ints.toByteArray(id), Bytes.concat(rest));
  }

  private static FileDescriptorProto parse(String text) {
    try {
      return TextFormat.parse(text, FileDescriptorProto.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
