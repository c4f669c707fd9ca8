package io.millrace.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Ints;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Records;
import io.millrace.columns.Json;
import io.millrace.event.Row;
import io.millrace.format.hbase.TableRow;
import io.millrace.ingest.SinkIngester;
import io.millrace.morphline.hbase.HBaseRow;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LilySpecTest {
  private static final String FIELDS =
      """
      <field name="kg" value="data:kg" type="int"/>
      <field name="tag_*" value="data:t*"/>
      <param name="solr.url" value="http://127.0.0.1:1/solr/lots"/>""";

  @Test
  void aRowIsADocumentOfItsFieldsAndADeleteOnceTheyAreGone() throws IOException {
    List<HBaseRow.Cell> cells = List.of(cell("kg", Ints.toByteArray(7)), cell("t1", bytes("dry")));

    assertThat(
            rows(
                "table='lots' table-name-field='of'",
                new TableRow("lots", bytes("a-1"), cells, null),
                new TableRow("lots", bytes("b"), List.of(), List.of()),
                new TableRow("other", bytes("c"), null, List.of())))
        .containsExactly("[id, of, kg, tag_1] [a-1, lots, 7, dry]", "Delete[keyField=id, key=b]");
  }

  @Test
  void aKeyThatIsNotTextIsRejectedUnlessItIsWrittenInHex() throws IOException {
    TableRow salted = new TableRow("lots", new byte[] {-2}, List.of(cell("t1", bytes("a"))), null);

    assertThat(rows("table='lots'", salted)).singleElement().asString().contains("not UTF-8");
    assertThat(rows("table='lots' unique-key-formatter='HexUniqueKeyFormatter'", salted))
        .containsExactly("[id, tag_1] [fe, a]");
  }

  @Test
  void eachChangedCellIsADocumentOrADelete() throws IOException {
    List<HBaseRow.Cell> cells = List.of(cell("t1", bytes("dry")), cell("t2", bytes("wet")));
    TableRow changed =
        new TableRow(
            "lots",
            bytes("a-1"),
            cells,
            List.of(
                new TableRow.Change(bytes("data"), bytes("t2")),
                new TableRow.Change(bytes("data"), bytes("t3"))));
    TableRow wiped =
        new TableRow(
            "lots", bytes("b"), List.of(), List.of(new TableRow.Change(bytes("data"), null)));

    assertThat(rows("table='lots' mapping-type='column' row-field='row'", changed, wiped))
        .containsExactly(
            "[id, row, tag_2] [a\\-1-data-t2, a-1, wet]",
            "Delete[keyField=id, key=a\\-1-data-t3]",
            "DeleteAll[where={row=b}]");
    assertThat(
            rows(
                "table='lots' mapping-type='column' unique-key-formatter='com.ngdata.hbaseindexer.uniquekey.HexUniqueKeyFormatter'",
                changed,
                wiped))
        .containsExactly(
            "[id, tag_2] [612d31-64617461-7432, wet]",
            "Delete[keyField=id, key=612d31-64617461-7433]",
            "the documents of a deleted row or family cannot be found without a row-field");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      <indexer tabl='lots'/>                                               | did you mean "table"
      <indexer table='lots'/>                                              | it names no Solr
      <indexer table='lots' mapper='com.example.Own'/>                     | is not supported
      <indexer table='lots'><extract value='a:b'/></indexer>               | needs Tika
      <indexer table='lots'>                                               | line 1: not XML
      <!DOCTYPE a [<!ENTITY b SYSTEM 'file:none'>]><indexer table='&b;'/>  | not XML
      """)
  void whatCannotRunIsRefusedWithItsCause(String xml, String cause) {
    assertThatThrownBy(() -> CompiledSpec.read(xml, Path.of("")))
        .isInstanceOf(SpecException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void theSecretsOfAMorphlineAreNotShown() {
    CompiledSpec spec =
        CompiledSpec.read(
            "<indexer table='lots'>"
                + FIELDS
                + "<param name='morphlineFile' value='a.conf'/><param name='morphlineVariable.PW' value='hunter2'/></indexer>",
            Path.of(""));

    assertThat(spec.json().toString()).contains("hunter2");
    assertThat(spec + " " + spec.pipeline()).doesNotContain("hunter2");
  }

  private static List<String> rows(String attributes, TableRow... input) throws IOException {
    Records records = new Records();
    Stream.of(input).map(Json::write).forEach(records::add);
    List<String> shown = new ArrayList<>();
    new SinkIngester(
            CompiledSpec.read("<indexer " + attributes + ">" + FIELDS + "</indexer>", Path.of(""))
                .pipeline(),
            script -> null)
        .load(
            "lots",
            0,
            new Chunk(Chunk.Place.START.with(new Framing.Messages()), records.take()),
            rows -> {
              rows.forEach(
                  row ->
                      shown.add(
                          row instanceof Row.Put put
                              ? put.names() + " " + Arrays.toString(put.values())
                              : row.toString()));
              return Map.of();
            })
        .rejections()
        .forEach(rejection -> shown.add(rejection.cause().reason()));
    return shown;
  }

  private static HBaseRow.Cell cell(String qualifier, byte[] value) {
    return new HBaseRow.Cell(bytes("data"), bytes(qualifier), 1, value);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
