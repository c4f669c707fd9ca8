package io.millrace.solr;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.morphline.Chain;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.Receiver;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kitesdk.morphline.api.Record;

class SolrSinkTest {
  private static SolrServer solr;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    solr = new SolrServer(folder);
  }

  @AfterAll
  static void stop() {
    solr.close();
  }

  @BeforeEach
  void empty() throws IOException {
    assertThat(byUrl().write(List.of(new SolrUpdate.DeleteByQuery("*:*")))).isEmpty();
  }

  @Test
  void appliesAddsAndDeletesInOrder() throws IOException {
    List<SolrUpdate> updates = new ArrayList<>();
    Map<String, Long> expected = new HashMap<>();
    Random random = new Random(1);
    for (long i = 0; i < 500; i++) {
      String id = "k" + random.nextInt(20);
      boolean deletes = random.nextInt(3) == 0;
      updates.add(deletes ? new SolrUpdate.DeleteById(id) : lot(id, i));
      expected.put(id, deletes ? null : i);
    }
    expected.values().removeIf(Objects::isNull);

    assertThat(new SolrSink(new SolrLocator("lots", solr.zkHost, null, 64)).write(updates))
        .isEmpty();
    assertThat(weights()).isEqualTo(expected);
  }

  @Test
  void reportsRefusedUpdatesSinglyAndAppliesTheirBatchMatesOnce() throws IOException {
    SolrUpdate heavy = lot("b", "heavy");
    SolrUpdate nameless = new SolrUpdate.Add(Map.of("kg", List.of(1)), List.of());

    List<Refusal> refusals =
        byUrl()
            .write(
                List.of(
                    lot("a", 1),
                    lot("a", Map.of("inc", 10)),
                    lot("c", 3),
                    heavy,
                    lot("d", 4),
                    new SolrUpdate.DeleteById("c"),
                    nameless,
                    lot("e", 5)));

    assertThat(refusals).map(Refusal::update).containsExactly(heavy, nameless);
    assertThat(refusals.get(0).reason()).contains("kg", "heavy");
    assertThat(weights()).isEqualTo(Map.of("a", 11L, "d", 4L, "e", 5L));
  }

  @Test
  void sendsChildDocuments() throws IOException {
    byUrl().write(List.of(new SolrUpdate.Add(lot("cart", 9).fields(), List.of(lot("sack", 2)))));

    assertThat(weights()).isEqualTo(Map.of("cart", 9L, "sack", 2L));
  }

  @Test
  void keepsABatchWhileSolrIsDown() throws IOException {
    List<Refusal> refusals = new ArrayList<>();
    SolrBatches batches = new SolrBatches(refusals::add);
    SolrLocator cloud = new SolrLocator("lots", solr.zkHost, null, 100);
    batches.add(cloud, lot("a", 1));
    batches.flush();
    batches.add(cloud, lot("b", 2));

    solr.toggle();
    try {
      assertThatThrownBy(batches::flush)
          .isInstanceOf(IOException.class)
          .hasMessageContaining("cannot reach Solr");
      assertThatThrownBy(batches::flush)
          .isInstanceOf(IOException.class)
          .hasMessageContaining("no Solr node is live");
    } finally {
      solr.toggle();
    }
    batches.flush();

    assertThat(refusals).isEmpty();
    assertThat(weights()).isEqualTo(Map.of("a", 1L, "b", 2L));
  }

  @Test
  void solrItselfDropsWhatItForwardsToALoadingShardAndReportsSuccess() throws IOException {
    URLConnection request = new URL(solr.url + "/lots/update").openConnection();
    request.setRequestProperty("Content-Type", "application/json");
    request.setDoOutput(true);
    request.getOutputStream().write(UpdateJson.of(lots(40)));
    get("loading?x");

    try (InputStream answer = request.getInputStream()) {
      JsonNode header = UpdateJson.MAPPER.readTree(answer).path("responseHeader");
      assertThat(header.path("rf").asInt()).isOne();
    }
    assertThat(weights()).hasSizeBetween(1, 39);
  }

  /** After each failure comes Solr's own retry, and then the sink's next batch. */
  @ParameterizedTest
  @ValueSource(strings = {"x", "x.x", "x.x.x.x.x.x.x."})
  void losesNothingWhileAShardIsLoading(String failures) throws IOException {
    List<SolrUpdate> updates = lots(40);
    get("loading?" + failures);

    assertThat(byUrl().write(updates)).isEmpty();

    assertThat(get("loading?.").asInt()).as("failures that never came").isZero();
    assertThat(weights()).hasSameSizeAs(updates);
  }

  @Test
  void doesNotTrustAnUpdateForWhichSolrStoppedWaiting() throws IOException {
    SolrSink singly = new SolrSink(new SolrLocator(null, null, solr.url + "/lots", 1));
    get("loading?s");

    assertThatThrownBy(() -> singly.write(lots(40)))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("may have dropped it");
  }

  @Test
  void aMissingCollectionRefusesNoDocumentAndShowsNoPassword() {
    SolrSink sink =
        new SolrSink(new SolrLocator("absent", null, solr.url.replace("//", "//me:hush@"), 10));

    assertThatThrownBy(() -> sink.write(List.of(lot("a", 1))))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("absent")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aMorphlineLoadsThroughZooKeeperWithTheLiveSchema() throws IOException {
    String config =
        """
        SOLR_LOCATOR : { collection : lots, zkHost : "$ZK_HOST", batchSize : 2 }
        morphlines : [{ id : lots, commands : [
          { readCSV { charset : UTF-8, columns : [base_id, kg, colour, note_s] } }
          { generateSolrSequenceKey { solrLocator : ${SOLR_LOCATOR} } }
          { sanitizeUnknownSolrFields { solrLocator : ${SOLR_LOCATOR} } }
          { loadSolr { solrLocator : ${SOLR_LOCATOR} } }
        ] }]""";
    MorphlineOptions options =
        MorphlineOptions.trusted()
            .withVariables(Map.of("ZK_HOST", solr.zkHost))
            .withSchemas(locator -> new SolrSink(locator).schema());
    SolrBatches batches =
        new SolrBatches(
            refusal -> {
              throw new AssertionError(refusal);
            });
    List<Set<String>> fields = new ArrayList<>();
    Receiver receiver =
        new Receiver() {
          @Override
          public void accept(Record record) {
            fields.add(record.getFields().keySet());
          }

          @Override
          public void reject(Failure failure) {
            throw new AssertionError(failure.reason());
          }

          @Override
          public void load(SolrLocator target, SolrUpdate update) throws IOException {
            batches.add(target, update);
          }
        };

    try (Chain chain = Morphline.compile("lots.conf", config, options).start(receiver)) {
      chain.process("f,5,red,dry\nf,6,tan,damp\nf,7,red,dry".getBytes(UTF_8));
    }
    batches.flush();

    assertThat(fields).containsOnly(Set.of("id", "kg", "note_s"));
    assertThat(weights()).isEqualTo(Map.of("f#0", 5L, "f#1", 6L, "f#2", 7L));
  }

  private static List<SolrUpdate> lots(int count) {
    return IntStream.range(0, count).<SolrUpdate>mapToObj(n -> lot("k" + n, n)).toList();
  }

  private static SolrSink byUrl() {
    return new SolrSink(new SolrLocator(null, null, solr.url + "/lots", 100));
  }

  private static SolrUpdate.Add lot(String id, Object kg) {
    return new SolrUpdate.Add(Map.of("id", List.of(id), "kg", List.of(kg)), List.of());
  }

  private static Map<String, Long> weights() throws IOException {
    get("update?commit=true");
    Map<String, Long> weights = new HashMap<>();
    get("select?q=*:*&rows=100")
        .at("/response/docs")
        .forEach(document -> weights.put(document.get("id").asText(), document.get("kg").asLong()));
    return weights;
  }

  private static JsonNode get(String path) throws IOException {
    try (InputStream answer = new URL(solr.url + "/lots/" + path).openStream()) {
      return UpdateJson.MAPPER.readTree(answer);
    }
  }
}
