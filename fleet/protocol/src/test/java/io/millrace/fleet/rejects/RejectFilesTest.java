package io.millrace.fleet.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Positions;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Verification;
import io.millrace.chunk.Provenance;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RejectFilesTest {
  private static final PipelineId STREAM = PipelineId.stream("weir");
  private static final Inputs.Partition PARTITION = new Inputs.Partition("levels", "id", 0);
  private static final BlockContext.Rejects EVENTS =
      new BlockContext.Rejects(RejectFile.Kind.EVENTS, null);

  private final Catalog catalog = new Catalog("weir");
  private DeepStorage storage;

  @Property(seed = "1", tries = 200)
  void blocksGiveBackWhatWentIn(@ForAll @Size(max = 8) List<byte[]> events, @ForAll String reason) {
    String text = new String(reason.getBytes(UTF_8), UTF_8);
    List<Reject> rejects = events.stream().map(bytes -> reject(7, text).with(bytes)).toList();
    RejectBlocks.Builder blocks = new RejectBlocks.Builder();
    rejects.forEach(reject -> blocks.add(reject, null));

    assertThat(
            blocks.build().stream().flatMap(block -> RejectBlocks.decode(block.bytes()).stream()))
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactlyElementsOf(rejects);
  }

  @Test
  void anEventThatFitsNoRecordTravelsInPiecesAndCountsOnce() {
    RejectBlocks.Builder builder = new RejectBlocks.Builder();
    builder.add(reject(0, "large").with(new byte[Frame.MAX_BYTES]), null);

    List<RejectBlocks.Block> blocks = builder.build();

    assertThat(blocks)
        .allMatch(
            block ->
                block.shared().kind() == RejectFile.Kind.LISTED
                    && block.bytes().length <= Frame.MAX_PAYLOAD_BYTES);
    List<Reject> pieces =
        blocks.stream().flatMap(block -> RejectBlocks.decode(block.bytes()).stream()).toList();
    assertThat(pieces).extracting(Reject::events).containsExactly(1L, 0L);
    assertThat(pieces.stream().mapToInt(piece -> piece.bytes().length).sum())
        .isEqualTo(Frame.MAX_BYTES);
  }

  @Test
  void aListingReadsOnlyTheFirstFileOfEachGroup(@TempDir Path folder) throws IOException {
    storage = new LocalStorage(folder);
    publish(0, 2);
    Files.delete(folder.resolve(publish(2, 5).path()));

    assertThat(groups()).containsExactly("5 of 5, from levels-0@0");
    assertThat(Verification.of("weir", storage).faults())
        .singleElement()
        .asString()
        .endsWith("is missing");
  }

  @Test
  void thoseOfOffsetsThatAreReadAgainNoLongerCount(@TempDir Path folder) throws IOException {
    storage = new LocalStorage(folder);
    publish(0, 5);

    commit(read(0, 2, List.of()));

    assertThat(groups()).containsExactly("0 of 3, from levels-0@2");
    commit(read(4, 4, List.of()));
    assertThat(groups()).containsExactly("2 of 3, from levels-0@2");
  }

  @Test
  void twoReadingsInOneCommitAreOnlyListed(@TempDir Path folder) throws IOException {
    storage = new LocalStorage(folder);
    Inputs.Offsets offsets = new Inputs.Offsets(PARTITION, 0, 2);

    commit(
        new CatalogUpdate.Streamed(
            read(0, 2, List.of()).rows(), List.of(upload(0, 2)), List.of(offsets, offsets)));

    assertThat(groups()).containsExactly("0 of 2, from levels-0@0");
  }

  @Test
  void verificationFindsADamagedFileAndTheSweepAnOrphan(@TempDir Path folder) throws IOException {
    storage = new LocalStorage(folder);
    Path damaged = folder.resolve(publish(0, 50).path());
    Files.write(damaged, Arrays.copyOf(Files.readAllBytes(damaged), 40));
    RejectFile orphan = upload(50, 51);

    Verification found = Verification.of("weir", storage);

    assertThat(found.faults()).singleElement().asString().contains("cannot be read");
    assertThat(found.orphans()).containsExactly(orphan.path());
  }

  private List<String> groups() {
    return new RejectList(new Catalogs(storage), storage)
        .groups("weir").stream()
            .map(
                group ->
                    "%d of %d, from %s"
                        .formatted(group.replayable(), group.count(), group.first().origin()))
            .toList();
  }

  private RejectFile publish(long from, long next) throws IOException {
    RejectFile file = upload(from, next);
    commit(read(from, next, List.of(file)));
    return file;
  }

  private RejectFile upload(long from, long next) throws IOException {
    return RejectWriter.upload(
        storage,
        "weir",
        EVENTS,
        from,
        target -> {
          for (long offset = from; offset < next; offset++) {
            target.accept(reject(offset, "\"day " + offset + "\" is no time"));
          }
        });
  }

  private void commit(CatalogUpdate update) throws IOException {
    new Manifests(storage).write(catalog.commit(update, null, 0).orElseThrow());
  }

  private static CatalogUpdate.Streamed read(long from, long next, List<RejectFile> rejects) {
    return new CatalogUpdate.Streamed(
        new CatalogUpdate.Append(
            List.of(), List.of(new Positions("levels", "id", Map.of(0, next)))),
        rejects,
        Inputs.ofOffsets(PARTITION, from, next).offsets());
  }

  private static Reject reject(long offset, String reason) {
    String origin = "levels-0@" + offset;
    return new Reject(
        STREAM,
        origin,
        "timestamp",
        "ts",
        reason,
        new Provenance(origin, null, null, null),
        "id",
        1,
        origin.getBytes(UTF_8));
  }
}
