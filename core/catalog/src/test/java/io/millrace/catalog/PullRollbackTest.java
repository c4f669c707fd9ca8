package io.millrace.catalog;

import static io.millrace.catalog.Ticks.append;
import static io.millrace.catalog.Ticks.file;
import static io.millrace.catalog.Ticks.replace;
import static io.millrace.catalog.Ticks.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The watermark moves with a pull's rows, and comes back when they are undone. */
class PullRollbackTest {
  private Catalog catalog = new Catalog("weir");

  @Test
  void aWatermarkMovesOnlyFromWhereItIs() {
    pull(append(file("a", 0, 24)), 1);
    CatalogUpdate rival =
        new CatalogUpdate.Based(
            append(file("b", 0, 24)), new CommitPrecondition.Pulled(Watermark.NONE, at(2)));

    assertThatThrownBy(() -> commit(rival)).hasMessageContaining("the watermark moved");
  }

  @Test
  void pullsAreUndoneLatestFirstEachWithItsWatermark() {
    commit(append(file("old", 0, 24)));
    long first = pull(replace(file("a", 0, 24)), 1).number();
    pull(append(file("b", 24, 48)), 2);
    long third = pull(append(), 3).number();
    reopen(catalog.snapshot());

    assertThatThrownBy(() -> rollBack(first))
        .hasMessage("change %d is a later pull; roll it back before change %d", third, first);
    assertThat(rollBack(null).deleted()).containsExactly(at(3).seen());
    assertThat(catalog.watermark()).isEqualTo(at(2));
    rollBack(null);
    assertThat(catalog.watermark()).isEqualTo(at(1));
    assertThat(catalog.served()).extracting(Served::path).containsExactly("a");
    rollBack(null);
    assertThat(catalog.watermark()).isEqualTo(Watermark.NONE);
    assertThat(catalog.served()).extracting(Served::path).containsExactly("old");
  }

  @Test
  void undoingAnotherChangeLeavesLaterPullsAndTheirWatermark() {
    pull(replace(file("a", 0, 24)), 1);
    commit(Ticks.drop(0, 24));
    pull(append(file("b", 0, 24)), 2);

    rollBack(null);

    assertThat(served(catalog, 5)).containsExactlyInAnyOrder("a", "b");
    assertThat(catalog.watermark()).isEqualTo(at(2));
  }

  @Test
  void aPullWhoseRowsHaveBeenMergedStays() {
    pull(append(file("a", 0, 24)), 1);
    pull(append(file("b", 0, 24)), 2);
    CatalogUpdate.Swap swap =
        new CatalogUpdate.Swap(new Interval(0, 24), catalog.served(), List.of(file("ab", 0, 24)));
    commit(new CatalogUpdate.Rewrite(List.of(swap), true));

    assertThatThrownBy(() -> rollBack(null)).hasMessageContaining("merged with others");
    assertThat(catalog.watermark()).isEqualTo(at(2));
  }

  @Test
  void aWatermarkThatWasResetStaysForgotten() {
    pull(append(file("a", 0, 24)), 1);
    pull(append(file("b", 0, 24)), 2);
    commit(new CatalogUpdate.ForgetWatermark());

    rollBack(null);

    assertThat(catalog.watermark()).isEqualTo(Watermark.NONE);
  }

  @Test
  void aWatermarksFileIsKeptForAsLongAsARollbackCouldRestoreIt() {
    pull(append(file("a", 0, 24)), 1);
    assertThat(pull(append(file("b", 0, 24)), 2).deleted()).isEmpty();
    assertThat(new Tidying(catalog, 0).unreferenced(List.of(at(1).seen(), at(2).seen(), "other")))
        .containsExactly("other");

    Manifest tidied = catalog.commit(new CatalogUpdate.Tidy(10, 10), null, 1_000).orElseThrow();

    assertThat(tidied.deleted()).containsExactly(at(1).seen());
  }

  @Test
  void aPullIsNotUndoneUnderLaterOnesThatAreNoLongerRemembered() {
    long first = pull(replace(file("a", 0, 24)), 1).number();
    for (int mark = 2; mark <= 101; mark++) {
      pull(append(), mark);
    }
    assertThat(pull(append(), 102).deleted()).containsExactly(at(1).seen());
    for (int i = 0; i < 100; i++) {
      rollBack(null);
    }

    assertThat(catalog.watermark()).isEqualTo(at(2));
    assertThatThrownBy(() -> rollBack(first)).hasMessageContaining("can no longer be undone");
  }

  @Test
  void aFirstPullOfFormatTwoTakesItsWatermarkWithIt() {
    String json =
        new String(Json.write(pull(replace(file("a", 0, 24)), 1)), StandardCharsets.UTF_8)
            .replace("\"format\":" + Manifest.FORMAT, "\"format\":2")
            .replace("\"pull\":", "\"absent\":")
            .replace("\"audit\":", "\"absent\":");
    reopen(Json.read(json.getBytes(StandardCharsets.UTF_8), Manifest.class));
    assertThat(catalog.watermark()).isEqualTo(at(1));

    rollBack(1L);

    assertThat(catalog.watermark()).isEqualTo(Watermark.NONE);
  }

  private static Watermark at(int mark) {
    return new Watermark(
        "q", "id", "" + mark, "0", "weir/pulls/" + mark, null, Watermark.Audit.NONE);
  }

  private void reopen(Manifest manifest) {
    catalog = new Catalog("weir");
    catalog.apply(Json.read(Json.write(manifest), Manifest.class));
  }

  private Manifest pull(CatalogUpdate edit, int mark) {
    return commit(
        new CatalogUpdate.Based(
            edit, new CommitPrecondition.Pulled(catalog.watermark(), at(mark))));
  }

  private Manifest rollBack(@Nullable Long change) {
    return commit(new CatalogUpdate.Rollback(change));
  }

  private Manifest commit(CatalogUpdate edit) {
    return catalog.commit(edit, "job", 0).orElseThrow();
  }
}
