package io.millrace.preview;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.chunk.BadInputException;
import io.millrace.dialect.CompiledSpec;
import io.millrace.ingest.Ingested;
import io.millrace.source.Stored;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProposalTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      {'n':7,'at':1709546400,'zip':'007','gate':{'x':1}}/{'n':7.5,'at':1709546400} | {__time=1709546400000, gate={x=1}, n=7.0, zip=007}
      Readings//zip,when,n/007,2024-03-04 10:00,7/008,2024-03-05 10:00,8           | {__time=1709546400000, n=7, zip=007}
      n;Date/7.5;24.03.2024/8;25.03.2024                                           | {__time=1711238400000, n=7.5}
      day;note/2024-03-24;'a;b'/2024-03-25;c                                       | {__time=1711238400000, note=a;b}
      day;note/2024-03-24;'a' b/2024-03-25;c                                       | {__time=1711238400000, note="a" b}
      """)
  void theProposedSpecStoresTheSample(String lines, String firstRow) throws IOException {
    Proposal proposal = propose(Ingested.json(lines.replace('/', '\n')));

    assertThat(rows(proposal)).hasSize(2).contains(firstRow);
    assertThat(proposal.notes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1709510400000000",
        "1709510400000000000",
        "20240304",
        "20240304000000",
        "2024-03-03 16:00:00 PST",
        "2024-03-04 09:00 Asia/Tokyo",
        "Sun Mar 03 19:00:00 EST 2024",
        "04.03.24"
      })
  void theProposedFormatReadsTheTime(String time) throws IOException {
    assertThat(rows(propose("time,n\n" + time + ",1\n")))
        .containsExactly("{__time=1709510400000, n=1}");
  }

  @Test
  void noFormatIsProposedForAnUnclearTime() {
    assertThatThrownBy(() -> propose("time,n\n2024-03-04 10:00 IST,1\n"))
        .isInstanceOf(TimeChoice.NoTimeException.class);
  }

  @Test
  void aDoubtIsSaid() throws IOException {
    assertThat(propose("day,n\n03/04/2024,1\n").notes())
        .singleElement()
        .asString()
        .contains("MM/dd/yyyy or dd/MM/yyyy");
    assertThatThrownBy(() -> propose("")).isInstanceOf(BadInputException.class);
  }

  @Test
  void quotesAreReadThoughTheyHideTheTime() throws IOException {
    String text =
        "time;note;amount\n2025-03-01T10:00:00Z;\"a;b\";1,50\n2025-03-01T10:01:00Z;\"two\nlines\";2,50\n";

    assertThat(rows(propose(text)))
        .containsExactly(
            "{__time=1740823200000, amount=1.5, note=a;b}",
            "{__time=1740823260000, amount=2.5, note=two\nlines}");
    assertThat(rows(propose("day|note\n2025-03-01|\"a|b\"\n")))
        .containsExactly("{__time=1740787200000, note=a|b}");
  }

  @Test
  void withoutATimeTheUserMustChooseOne() throws IOException {
    String text = "site;day\n\"a;b\";19700102\n";

    assertThatThrownBy(() -> propose(text))
        .isInstanceOf(TimeChoice.NoTimeException.class)
        .hasMessage("no column looks like a time; the columns are site, day");
    assertThatThrownBy(() -> propose(text, new TimeChoice("site", "iso", null)))
        .hasMessageContaining("no times in the format iso");
    assertThat(rows(propose(text, new TimeChoice("day", "yyyyMMdd", null))))
        .containsExactly("{__time=86400000, site=a;b}");
    assertThat(rows(propose(text, new TimeChoice(null, null, "1970-01-03"))))
        .containsExactly("{__time=172800000, day=19700102, site=a;b}");
  }

  @Test
  void everyFileIsSampled() throws IOException {
    Files.writeString(folder.resolve("0"), "");
    for (int i = 1; i < 10; i++) {
      Files.writeString(
          folder.resolve("" + i), Ingested.json("{'time':'2025-03-01','f%d':1}".formatted(i)));
    }

    assertThat(proposeForFolder().spec().findValuesAsText("name"))
        .containsExactly("f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "2"})
  void eachFileMayHaveItsOwnSeparatorAndTitle(String name) throws IOException {
    Files.writeString(folder.resolve("1"), "day,site,amount\n2025-03-01,weir,1.5\n");
    Files.writeString(folder.resolve(name), "day;site;amount\n2025-03-02;mill;2,25\n");
    Files.writeString(folder.resolve("3"), "Sales\nday,site,amount\n2025-03-03,race,3\n");

    assertThat(rows(proposeForFolder()))
        .containsExactlyInAnyOrder(
            "{__time=1740787200000, amount=1.5, site=weir}",
            "{__time=1740873600000, amount=2.25, site=mill}",
            "{__time=1740960000000, amount=3.0, site=race}");
  }

  private Proposal proposeForFolder() throws IOException {
    ObjectNode source = JsonNodeFactory.instance.objectNode().put("type", "local");
    source.put("baseDir", ".").put("filter", "*");
    return Proposal.of("sample", source, folder, TimeChoice.GUESS);
  }

  private List<String> rows(Proposal proposal) throws IOException {
    return Stored.of(CompiledSpec.read(proposal.spec().toString(), folder).pipeline()).lines();
  }

  private Proposal propose(String text) throws IOException {
    return propose(text, TimeChoice.GUESS);
  }

  private Proposal propose(String text, TimeChoice time) throws IOException {
    ObjectNode source = JsonNodeFactory.instance.objectNode().put("type", "local");
    source.putArray("files").add(Files.writeString(folder.resolve("sample"), text).toString());
    return Proposal.of("sample", source, folder, time);
  }
}
