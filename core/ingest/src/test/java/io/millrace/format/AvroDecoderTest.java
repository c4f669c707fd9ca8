package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AvroDecoderTest {
  private static final String SCHEMA =
      """
      {'type':'record','name':'Reading','fields':[{'name':'ts','type':'long'},{'name':'site','type':['null','string']},
       {'name':'gate','type':{'type':'record','name':'Gate','fields':[{'name':'height','type':'double'},{'name':'next','type':['null','Gate']}]}},
       {'name':'tags','type':{'type':'array','items':'string'}},{'name':'labels','type':{'type':'map','values':'int'}},
       {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}},
       {'name':'raw','type':{'type':'fixed','name':'Raw','size':2}},{'name':'either','type':['int','string']},
       {'name':'state','type':{'type':'enum','name':'State','symbols':['OK','FAULT']}}]}""";
  private static final String EVENT =
      """
      {'ts':%d,'site':{'string':'%s'},'gate':{'height':1.5,'next':%s},'tags':['b','a'],'labels':{'k':7},
       'price':'\\u0004\\u00d2','raw':'hi','either':{'int':3},'state':'FAULT'}""";
  private static final String INLINE =
      "'avroBytesDecoder':{'type':'schema_inline','schema':" + SCHEMA + "}";

  @Test
  void discoversPlainFieldsAndKeepsADecimal() throws IOException {
    assertThat(read(INLINE, "", event(1, "weir", 0)).rows())
        .containsExactly("1 site=weir tags=[a, b] price=12.34 raw=aGk= either=3 state=FAULT");
  }

  @Test
  void flattensRecordsMapsAndUnions() throws IOException {
    String options =
        """
        ,'binaryAsString':true,'extractUnionsByType':true,'flattenSpec':{'useFieldDiscovery':false,'fields':['raw',
          {'type':'path','name':'h','expr':'$.gate.next.height'},{'type':'path','name':'k','expr':'$.labels.k'},
          {'type':'path','name':'n','expr':'$.either.int'},{'type':'jq','name':'t','expr':'.tags[0]'}]}""";

    assertThat(read(INLINE + options, "", event(1, "weir", 1)).rows())
        .containsExactly("1 raw=hi h=2.0 k=7 n=3 t=b");
  }

  @Test
  void picksAListedSchemaByItsId() throws IOException {
    String listed =
        "'avroBytesDecoder':{'type':'multiple_schemas_inline','schemas':{'5':" + SCHEMA + "}}";

    Ingested result =
        read(
            listed,
            "",
            BinaryEvents.framed(1, 6, event(1, "a", 0)),
            BinaryEvents.framed(1, 5, event(2, "b", 0)),
            event(3, "c", 0));

    assertThat(result.rows()).singleElement().asString().startsWith("2 site=b");
    assertThat(result.rejects())
        .satisfiesExactly(
            reject -> assertThat(reject).endsWith("no schema of id 6"),
            reject -> assertThat(reject).contains("does not start with the byte 1"));
  }

  @Test
  void rejectsNestingPastTheLimit() throws IOException {
    Ingested result = read(INLINE, "'limits':{'depth':4}", event(1, "a", 2), event(2, "a", 3));

    assertThat(result.rows()).hasSize(1);
    assertThat(result.rejects()).singleElement().asString().contains("limit of 4 levels");
  }

  @Property(seed = "1", tries = 300)
  void damageRejectsAtMostItsOwnRecord(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String site = "é😀x".repeat(random.nextInt(50));
    byte[] good = event(7, site, 1);
    byte[] damaged = Arrays.copyOf(good, 1 + random.nextInt(good.length + 2));
    damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();

    Ingested result = read(INLINE, "", damaged, good);

    assertThat(result.rows().size() + result.rejects().size()).isEqualTo(2);
    assertThat(
            Iterables.getLast(result.rows().stream().filter(row -> row.startsWith("7 ")).toList()))
        .startsWith("7 site=" + site + " tags");
  }

  private static byte[] event(long time, String site, int gates) throws IOException {
    return BinaryEvents.avro(
        SCHEMA,
        EVENT.formatted(
            time, site, "{'Gate':{'height':2,'next':".repeat(gates) + "null" + "}}".repeat(gates)));
  }

  private static Ingested read(String format, String tuning, byte[]... records) {
    return Ingested.records(
        Ingested.pipeline("{'type':'avro_stream'," + format + "}", "'metricsSpec':[]", tuning),
        List.of(records),
        List.of());
  }
}
