package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Records;
import io.millrace.dialect.CompiledSpec;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginFormatTest {
  private static final String SPEC =
      Ingested.spec("{'type':'pairs','joiner':':'}", "'dimensionsSpec':{'dimensions':['site']}");

  @TempDir Path folder;

  /** Lines such as {@code ts=1 site=weir}. */
  public static final class Pairs implements FormatType {
    @Override
    public String type() {
      return "pairs";
    }

    @Override
    public Format read(SpecNode spec) {
      Splitter.MapSplitter pairs =
          Splitter.on(' ').withKeyValueSeparator(spec.get("joiner").text("="));
      return (LineFormat)
          (line, event) -> {
            Preconditions.checkState(!line.equals("fault"));
            pairs.split(line).forEach(event::put);
          };
    }
  }

  @Test
  void readsFilesAndRejectsOnlyTheLineThatThrows() throws IOException {
    Ingested file =
        Ingested.file(compile(SPEC), "\uFEFFts:1 site:weir\r\n\r\nnonsense\r\nts:2\r\n");

    assertThat(file.rows()).containsExactly("1 site=weir", "2");
    assertThat(file.rejectedBytes()).containsExactly("nonsense");
    assertThat(file.rejects())
        .singleElement()
        .asString()
        .startsWith("line:3 the line cannot be read");
  }

  @Test
  void aFaultOfThePluginsOwnRejectsOnlyItsLineToo() throws IOException {
    Ingested file = Ingested.file(compile(SPEC), "fault\nts:2\n");

    assertThat(file.rows()).containsExactly("2");
    assertThat(file.rejects()).singleElement().asString().contains("IllegalStateException");
  }

  @Test
  void readsRecordsAloneAndInsideTheKafkaFormat() throws IOException {
    String wrapped =
        Ingested.spec(
            "{'type':'kafka','valueFormat':{'type':'pairs'}}",
            "'dimensionsSpec':{'dimensions':['site']}");

    assertThat(Ingested.records(compile(SPEC), "ts:1 site:weir\nts:2", "ts:3").rows())
        .containsExactly("1 site=weir", "2", "3");
    assertThat(Ingested.records(compile(wrapped), "ts=1 site=weir").rows())
        .containsExactly("1 site=weir");
  }

  @Test
  void whatIsPushedAsJsonIsReadAsJson() throws IOException {
    Records records = new Records();
    records.add("{\"ts\":1,\"site\":\"weir\"}".getBytes(UTF_8));
    Chunk pushed = new Chunk(Chunk.Place.START.with(new Framing.JsonText()), records.take());

    assertThat(Ingested.chunks(compile(SPEC), List.of(pushed)).rows())
        .containsExactly("1 site=weir");
  }

  @Test
  void aMisspeltKeyOfItsOwnIsRefused() {
    assertThatThrownBy(() -> compile(SPEC.replace("joiner", "joinr")))
        .hasMessageContaining("did you mean \"joiner\"?");
  }

  @Test
  void withoutThePluginTheBuiltInFormatsAreOffered() {
    assertThatThrownBy(() -> CompiledSpec.read(SPEC, folder))
        .hasMessageContainingAll("format \"pairs\" is not supported", "avro_ocf", "json", "tsv");
  }

  private Pipeline compile(String spec) throws IOException {
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(folder.resolve("pairs.jar")))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + FormatType.class.getName()));
      jar.write(Pairs.class.getName().getBytes(UTF_8));
    }
    return CompiledSpec.read(spec, folder, Plugins.in(Optional.of(folder))).pipeline();
  }
}
