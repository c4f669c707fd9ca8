package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import io.millrace.format.protobuf.ProtoText;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a format's own types mean is what is stored. */
class TypedValuesTest {
  private static final String DISCOVERED = "'metricsSpec':[]";

  @ParameterizedTest
  @CsvSource({
    "int, date, 19786, 1709510400000",
    "int, date, 20, 1728000000",
    "long, timestamp-millis, 1709546400123, 1709546400123",
    "long, timestamp-micros, 1709546400123456, 1709546400123",
    "long, timestamp-micros, -1, -1",
    "long, timestamp-nanos, 1709546400123456789, 1709546400123",
    "long, local-timestamp-micros, 1709546400123456, 1709546400123",
    "long, local-timestamp-nanos, 1709546400123456789, 1709546400123"
  })
  void anAvroTimeIsMillisecondsWhereverItStands(String type, String unit, long value, long millis)
      throws IOException {
    String time = "{'type':'%s','logicalType':'%s'}".formatted(type, unit);
    String fields =
        "{'name':'ts','type':%s},{'name':'at','type':['null',%<s]},{'name':'all','type':{'type':'array','items':%<s}}"
            .formatted(time);
    String event = "{'ts':%d,'at':{'%s':%1$d},'all':[%1$d]}".formatted(value, type);

    for (String format : List.of("auto", "micro", "iso")) {
      assertThat(
              avro(fields, event, "", "'timestampSpec':{'column':'ts','format':'" + format + "'}"))
          .containsExactly("%d at=%<d all=%<d".formatted(millis));
    }
  }

  @ParameterizedTest
  @CsvSource({"auto", "micro"})
  void aFlattenedAvroTimeIsRightWhetherOrNotTheSpecNamesItsUnit(String format) throws IOException {
    assertThat(
            avro(
                "{'name':'all','type':{'type':'array','items':{'type':'long','logicalType':'timestamp-micros'}}}",
                "{'all':[1709546400123456]}",
                "{'type':'path','name':'ts','expr':'$.all[0]'}",
                "'timestampSpec':{'column':'ts','format':'%s'},'dimensionsSpec':{'dimensions':['none']}"
                    .formatted(format)))
        .containsExactly("1709546400123");
  }

  @Test
  void avrosOtherLogicalTypesKeepTheirMeaning() throws IOException {
    assertThat(
            avro(
                """
                {'name':'ts','type':'long'},{'name':'clock','type':{'type':'long','logicalType':'time-micros'}},
                {'name':'id','type':{'type':'fixed','name':'Id','size':16,'logicalType':'uuid'}},
                {'name':'price','type':{'type':'bytes','logicalType':'big-decimal'}}""",
                "{'ts':1,'clock':60000000,'id':'0000000000000001','price':'\\u0004\\u0004\\u00d2\\u0004'}",
                "",
                DISCOVERED))
        .containsExactly("1 clock=60000 id=30303030-3030-3030-3030-303030303031 price=12.34");
  }

  @Test
  void anAvroListKeepsItsNulls() throws IOException {
    assertThat(
            avro(
                "{'name':'ts','type':'long'},{'name':'all','type':{'type':'array','items':['null','int']}}",
                "{'ts':1,'all':[null,{'int':7}]}",
                "{'type':'path','name':'a','expr':'$.all[0]'},{'type':'jq','name':'b','expr':'.all[1]'}",
                "'dimensionsSpec':{'dimensions':['a','b',{'type':'json','name':'all'}]}"))
        .containsExactly("1 b=7 all=[null, 7]");
  }

  @Test
  void aProto3FieldThatIsNotSentHasItsDefault() {
    assertThat(protobuf("proto3", "", "0801").rows())
        .containsExactly("1 x=0.0 degrees=0 open=false state=OK site=");
    assertThat(protobuf("proto3", "", "08013a00").rows())
        .singleElement()
        .asString()
        .contains("lat=0.0", "viaJq=0.0");
  }

  @Test
  void aProtobufFieldThatCanBeUnsetStaysNullAndSoDoesTheTime() {
    assertThat(protobuf("proto2", "optional", "0801").rows()).containsExactly("1");
    assertThat(protobuf("proto3", "optional", "0801").rows()).containsExactly("1");
    assertThat(protobuf("proto3", "", "1801").rejects())
        .singleElement()
        .asString()
        .contains("no timestamp");
  }

  @ParameterizedTest
  @CsvSource({"18446744073709551557", "-9223372036854775809"})
  void aJsonIntegerPastALongKeepsItsDigits(String id) {
    String format =
        """
        {'type':'json','flattenSpec':{'fields':[{'type':'path','name':'chain','expr':'$.in.id'},
          {'type':'jq','name':'jq','expr':'.in.all[0]'}]}}""";
    String event = Ingested.json("{'ts':1,'id':%s,'in':{'id':%<s,'all':[%<s]}}".formatted(id));

    assertThat(Ingested.file(Ingested.pipeline(format, DISCOVERED), event).rows())
        .containsExactly("1 chain=%s jq=%<s id=%<s".formatted(id));
    assertThat(
            Ingested.file(
                    Ingested.pipeline(
                        Ingested.JSON,
                        "'dimensionsSpec':{'useSchemaDiscovery':true,'dimensions':['user',{'type':'double','name':'n'}]},"
                            + "'transformSpec':{'transforms':[{'name':'user','expression':'concat(`u`,id)'},{'name':'n','expression':'id'}]}"),
                    event)
                .rows())
        .singleElement()
        .asString()
        .contains("user=u" + id, "n=" + Double.valueOf(id), " id=" + id, "all=[" + id + "]");
  }

  @Test
  void aWholeDecimalKeepsItsDigitsInATreeAndInAnAutoColumn() throws IOException {
    assertThat(
            avro(
                "{'name':'ts','type':'long'},{'name':'id','type':{'type':'bytes','logicalType':'decimal','precision':30}}",
                "{'ts':1,'id':'\\u0001" + "\\u0000".repeat(7) + "\\u0001'}",
                "{'type':'jq','name':'jq','expr':'[.id][0]'}",
                "'dimensionsSpec':{'dimensions':['jq',{'type':'auto','name':'id'}]}"))
        .containsExactly("1 jq=18446744073709551617 id=18446744073709551617");
  }

  private static List<String> avro(String fields, String event, String rules, String schema)
      throws IOException {
    String type = "{'type':'record','name':'R','fields':[" + fields + "]}";
    String format =
        "{'type':'avro_stream','avroBytesDecoder':{'type':'schema_inline','schema':%s},'flattenSpec':{'fields':[%s]}}"
            .formatted(type, rules);
    return Ingested.records(
            Ingested.pipeline(format, schema), List.of(BinaryEvents.avro(type, event)), List.of())
        .rows();
  }

  private static Ingested protobuf(String syntax, String label, String hex) {
    String text =
        """
        syntax = "%s";
        message Reading {
          %s int64 ts = 1; %<s double x = 2; %<s uint32 degrees = 3; %<s bool open = 4;
          %<s State state = 5; %<s string site = 6; %<s Place place = 7; %<s Place other = 8;
          oneof either { int32 left = 9; }
          repeated int32 levels = 10;
        }
        message Place { %<s double lat = 1; }
        enum State { OK = 0; FAULT = 1; }"""
            .formatted(syntax, label);
    String format =
        """
        {'type':'protobuf','protoBytesDecoder':{'type':'inline','descriptorString':'%s'},'flattenSpec':{'fields':[
          {'type':'path','name':'lat','expr':'$.place.lat'},{'type':'jq','name':'viaJq','expr':'[.place.lat][0]'}]}}"""
            .formatted(
                Base64.getEncoder()
                    .encodeToString(
                        FileDescriptorSet.newBuilder()
                            .addFile(ProtoText.parse("reading.proto", text))
                            .build()
                            .toByteArray()));
    return Ingested.records(
        Ingested.pipeline(format, DISCOVERED), List.of(HexFormat.of().parseHex(hex)), List.of());
  }
}
