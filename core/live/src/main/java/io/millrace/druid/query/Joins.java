package io.millrace.druid.query;

import java.util.Optional;
import org.apache.druid.query.DataSource;
import org.apache.druid.query.InlineDataSource;
import org.apache.druid.query.LookupDataSource;
import org.apache.druid.segment.join.InlineJoinableFactory;
import org.apache.druid.segment.join.JoinConditionAnalysis;
import org.apache.druid.segment.join.Joinable;
import org.apache.druid.segment.join.JoinableFactory;
import org.apache.druid.segment.join.lookup.LookupJoinable;

/** The right sides of joins. A Broker has already turned subqueries into inline rows. */
record Joins(Lookups lookups) implements JoinableFactory {
  @Override
  public boolean isDirectlyJoinable(DataSource side) {
    return side instanceof InlineDataSource || side instanceof LookupDataSource;
  }

  @Override
  public Optional<Joinable> build(DataSource side, JoinConditionAnalysis condition) {
    if (side instanceof InlineDataSource) {
      return new InlineJoinableFactory().build(side, condition);
    }
    if (side instanceof LookupDataSource lookup) {
      return condition.canHashJoin()
          ? Optional.of(LookupJoinable.wrap(lookups.named(lookup.getLookupName())))
          : Optional.empty();
    }
    throw QueryFailure.unsupported("a join to the broadcast table " + side.getTableNames());
  }
}
