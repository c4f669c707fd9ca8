package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.millrace.format.protobuf.ProtoText;
import io.millrace.format.protobuf.ProtobufDescriptors;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProtoTextTest {
  @Test
  void textDecodesEveryKindOfField() throws IOException {
    byte[] descriptors =
        descriptors(
            """
            syntax = "proto3"; package mill;
            import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
            message Reading {
              optional int64 ts = 1;
              oneof place { string site_name = 2 [json_name = "site"]; Gate gate = 3; }
              repeated sint32 levels = 4;
              .mill.State state = 5 [(custom.note) = { text: "unknown options are passed over" }];
              google.protobuf.Timestamp seen = 6;
              uint64 big = 7;
              google.protobuf.Int32Value spare = 8;
              map<string, uint32> labels = 9;
            }
            message Gate { double height = 1; Gate next = 2; }
            enum State { OK = 0; FAULT = 1; }""");
    String format =
        """
        {'type':'protobuf','protoBytesDecoder':{'type':'inline','descriptorString':'%s'},
         'flattenSpec':{'fields':[{'type':'path','name':'k','expr':'$.labels.k'}]}}"""
            .formatted(Base64.getEncoder().encodeToString(descriptors));
    byte[] event =
        BinaryEvents.protobuf(
            """
            ts: 1 site_name: "weir" levels: [-3, 4] state: FAULT seen { seconds: 60 }
            big: 18446744073709551615 spare { value: 7 } labels { key: "k" value: 4294967295 }""");
    String columns =
        "'dimensionsSpec':{'dimensions':['site','levels','state','seen','big','spare','k']}";

    assertThat(
            Ingested.records(Ingested.pipeline(format, columns), List.of(event), List.of()).rows())
        .containsExactly(
            "1 site=weir levels=[-3, 4] state=FAULT seen=1970-01-01T00:01:00Z big=18446744073709551615 spare=7 k=4294967295");
  }

  @Test
  void declaredTypesKeepTheirIndexesAmongMapsAndGroups() {
    Descriptor outer =
        ProtobufDescriptors.messageType(
            descriptors(
                """
                message Outer {
                  map<string, Inner> by_name = 1;
                  repeated group Run = 2 { required int32 size = 3; }
                  enum Kind { PLAIN = 1; }
                  message Inner {}
                  message TagsEntry { option map_entry = true; optional string key = 1; optional Kind value = 2; }
                  repeated TagsEntry tags = 4;
                }"""),
            "Outer");

    assertThat(outer.getNestedTypes())
        .extracting(Descriptor::getName)
        .containsExactly("Inner", "TagsEntry", "ByNameEntry", "Run");
    assertThat(outer.getFields())
        .filteredOn(FieldDescriptor::isMapField)
        .extracting(FieldDescriptor::getName)
        .containsExactly("by_name", "tags");
    assertThat(outer.findFieldByName("run").getType()).isEqualTo(FieldDescriptor.Type.GROUP);
  }

  @Test
  void otherTextIsRefusedWithItsPlace() {
    assertThatThrownBy(() -> descriptors("message Gate { double = 1; }"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("mill.proto:1:");
  }

  private static byte[] descriptors(String text) {
    return FileDescriptorSet.newBuilder()
        .addFile(ProtoText.parse("mill.proto", text))
        .build()
        .toByteArray();
  }
}
