package io.millrace.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import de.siegmar.fastcsv.writer.CsvWriter;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DelimitedDecoderTest {
  private static final String SCHEMA =
      "'dimensionsSpec':{'dimensions':['site',{'type':'long','name':'n'}]}";
  private static final Pipeline PIPELINE = Ingested.pipeline(Ingested.CSV, SCHEMA);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ts,site,n\n1,wehr ü,5\n2,pond,\n",
        "\uFEFFts,site,n\r\n1,wehr ü,5\r\n2,pond\r\n",
        "ts,site,n\r1,wehr ü,5\r2,pond,\r",
        "ts, site, n\n1, wehr ü, 5\n2, pond, \n",
        "ts;site;n\n1;wehr ü;5\n2;pond;\n",
        "sep=;\nts;site;n\n1;wehr ü;5\n2;pond;\n",
        "n\tts\tsite\n5\t1\twehr ü\n\t2\tpond",
        "Gauge readings, June\n,,\n TS , Site ,N\n\n1,wehr ü, 5\n,,\n2,pond,,,\n",
        "\"ts\",\"site\",\"n\"\n\"1\",\"wehr ü\",\"5\"\n\"2\",\"pond\",\"\"\n"
      })
  void readsFilesAsPeopleSaveThem(String text) {
    Ingested result = Ingested.file(PIPELINE, text);

    assertThat(result.rows()).containsExactly("1 site=wehr ü n=5", "2 site=pond");
    assertThat(result.read()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      5,a,1,surplus | 4 fields
      5,"open,1     | never closed
      5,"a"b,1      | closing quote
      5,"a"b"c,1    | closing quote
      """)
  void rejectsABrokenRowAlone(String row, String reason) {
    Ingested result = Ingested.file(PIPELINE, "ts,site,n\n1,a,\n" + row + "\n2,b,\n");

    assertThat(result.rows()).containsExactly("1 site=a", "2 site=b");
    assertThat(result.rejectedBytes()).containsExactly(row);
    assertThat(result.rejects().get(0)).startsWith("line:3 ").contains(reason);
  }

  @Test
  void rejectsTextThatIsNotUtf8() {
    Ingested result = Ingested.file(PIPELINE, "ts,site\n1,café\n2,tea\n".getBytes(ISO_8859_1));

    assertThat(result.rows()).containsExactly("2 site=tea");
    assertThat(result.rejects()).singleElement().asString().contains("not UTF-8");
  }

  @Test
  void noRecordRunsIntoTheNext() {
    Pipeline pipeline =
        Ingested.pipeline("{'type':'csv','columns':['ts','site'],'listDelimiter':'|'}", SCHEMA);

    Ingested result = Ingested.records(pipeline, "1,\"open", "2,b|a", "3,\"x\"");

    assertThat(result.rows()).containsExactly("2 site=[a, b]", "3 site=x");
    assertThat(result.rejectedBytes()).containsExactly("1,\"open");
  }

  @Test
  void eachRecordMayHaveItsOwnHeader() {
    assertThat(Ingested.records(PIPELINE, "ts,site\n1,a", "n,ts\n7,2").rows())
        .containsExactly("1 site=a", "2 n=7");
  }

  @Test
  void aSemicolonFileMayHaveDecimalCommasButNothingAmbiguous() {
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.CSV, "'metricsSpec':[{'type':'doubleSum','name':'sum','fieldName':'n'}]");

    Ingested result =
        Ingested.file(
            pipeline, "ts;n\n1;5,5\n2;1.234,5\n3;1 200\n4;2.5\n5;0.125\n6;1.200\n7;1,200\n");

    assertThat(result.rows())
        .containsExactly("1 sum=5.5", "2 sum=1234.5", "3 sum=1200.0", "4 sum=2.5", "5 sum=0.125");
    assertThat(result.rejects())
        .hasSize(2)
        .allMatch(reject -> reject.contains("decimal or a thousands mark"));
  }

  @Test
  void aTsvFieldMayEndInABackslash() {
    Pipeline pipeline = Ingested.pipeline("{'type':'tsv','columns':['ts','site']}", SCHEMA);

    assertThat(Ingested.file(pipeline, "1\t\"a\\\"\n2\t\"b\\\"\n3\tc\n").rows())
        .containsExactly("1 site=\"a\\\"", "2 site=\"b\\\"", "3 site=c");
  }

  @Test
  void aQuotedTabThatShiftsFieldsRejectsItsRow() {
    Pipeline pipeline = Ingested.pipeline("{'type':'tsv','columns':['ts','site','n']}", SCHEMA);

    Ingested result = Ingested.file(pipeline, "1\t\"a\tb\"\t\n2\t\"c\"\t5\t\n");

    assertThat(result.rows()).containsExactly("2 site=\"c\" n=5");
    assertThat(result.rejects()).singleElement().asString().contains("\"quotedFields\": true");
  }

  @Test
  void quotedFieldsAreReadInTsvAsInCsv() {
    Pipeline pipeline =
        Ingested.pipeline("{'type':'tsv','quotedFields':true,'columns':['ts','site','n']}", SCHEMA);

    assertThat(Ingested.file(pipeline, "1\t\"a\tb\"\t\n2\t\"c\nd\"\t5\n").rows())
        .containsExactly("1 site=a\tb", "2 site=c\nd n=5");
  }

  @Test
  void twoStrayQuotesDoNotSwallowTheRowsBetweenThem() {
    Ingested result = Ingested.file(PIPELINE, "ts,site,n\n1,\"open,1\n2,b,2\n3,pipe 5\",3\n");

    assertThat(result.rows()).containsExactly("2 site=b n=2", "3 site=pipe 5\" n=3");
    assertThat(result.rejectedBytes()).containsExactly("1,\"open,1");
  }

  @Test
  void quotesAreOrdinaryInTsv() {
    Pipeline pipeline = Ingested.pipeline("{'type':'tsv','columns':['ts','site']}", SCHEMA);

    assertThat(Ingested.file(pipeline, "1\t\"a\n2\t\"b\" c\n3\t5\"\n4\t\"d\"\n5\t\"e\n").rows())
        .containsExactly(
            "1 site=\"a", "2 site=\"b\" c", "3 site=5\"", "4 site=\"d\"", "5 site=\"e");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2\t\"a\nb\"\t5",
        "2\t\"a \"\"b\"\"\r\n\r\nc\"",
        "2\t\"a \\\"b\\\" c\nd\"",
        "2\t\"a \\\"b\\\"\nc\"",
        "2\t\"a\\\"\nb\nc\"",
        "2\t\"a\nb \\\"c\\\"\"",
        "2\t\"a\\\"\"\nb\"",
        "2\t\"a\nb\\\"",
        "2\t\"a\"\t\"\n3\tb\""
      })
  void aTsvFieldThatClosesOnALaterLineRejectsThoseLinesAsOne(String row) {
    Pipeline pipeline = Ingested.pipeline("{'type':'tsv','findColumnsFromHeader':true}", SCHEMA);

    Ingested result = Ingested.file(pipeline, "ts\tsite\tn\n1\ta\n" + row + "\n4\tb\n");

    assertThat(result.rows()).containsExactly("1 site=a", "4 site=b");
    assertThat(result.rejectedBytes()).containsExactly(row);
  }

  @Test
  void twoStrayQuotesFarApartInTsvAreText() {
    Pipeline pipeline = Ingested.pipeline("{'type':'tsv','columns':['ts','site']}", SCHEMA);

    assertThat(Ingested.file(pipeline, "1\t\"a\n" + "2\tb\n".repeat(100) + "3\t5\"").rows())
        .hasSize(102);
  }

  @Test
  void aQuotedEmptyCellIsEmptyText() {
    Ingested result = Ingested.file(PIPELINE, "ts,n,site\n1,\"\",\"\"\n2,\"3\",\n\"\",\"\",\"\"\n");

    assertThat(result.rows()).containsExactly("1 site=", "2 n=3");
    assertThat(result.read()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"ts\"\t\"site\"\t\"n\"\n\"1\"\t\"a,\n\"\"b\"\t\"5\"\n",
        "ts,site,n\n1,\"a,\n\"\"b\",5\n"
      })
  void aHeaderCanShowThatATsvFileHasQuoting(String text) {
    Pipeline pipeline = Ingested.pipeline("{'type':'tsv','findColumnsFromHeader':true}", SCHEMA);

    assertThat(Ingested.file(pipeline, text).rows()).containsExactly("1 site=a,\n\"b n=5");
  }

  @Provide
  Arbitrary<List<String>> cells() {
    return Arbitraries.of("a", ",", "\"", "\n", "\r", " ", "é", "😀", "\\")
        .list()
        .ofMinSize(1)
        .ofMaxSize(12)
        .map(pieces -> String.join("", pieces))
        .list()
        .ofMinSize(1)
        .ofMaxSize(20);
  }

  @Property(seed = "1")
  void readsWhatACsvWriterWrote(@ForAll("cells") List<String> cells) throws IOException {
    StringWriter text = new StringWriter();
    try (CsvWriter csv = CsvWriter.builder().build(text)) {
      csv.writeRecord("site", "ts");
      cells.forEach(cell -> csv.writeRecord(cell, "1"));
    }

    assertThat(Ingested.file(PIPELINE, text.toString()).rows())
        .containsExactlyElementsOf(Lists.transform(cells, cell -> "1 site=" + cell));
  }
}
