<WpaProfileContainer><Content><Sessions/><Views><View Title="A"><Graphs>
<Graph Guid="b855361e-7be0-4bc8-a754-3e8507715ca5" LayoutStyle="All">
<Preset Name="P" KeyColumnCount="2" LeftFrozenColumnCount="1" GraphColumnCount="3" GraphChartType="StackedLines"
 InitialFilterShouldKeep="false" InitialFilterQuery="([Process]:=&quot;make (100)&quot; OR [CPU]:&gt;1) AND NOT [Stack]:~&quot;main&quot;">
<Columns><Column Name="Process" IsVisible="true"/><Column Name="Stack" IsVisible="true"><StackOptionsParameter IsInverted="true"/></Column>
<Column Name="Count" IsVisible="true" AggregationMode="Sum" SortOrder="Descending" SortPriority="0"/>
<Column Name="Weight (in view)" IsVisible="true" AggregationMode="Average"/></Columns>
</Preset></Graph></Graphs></View></Views></Content></WpaProfileContainer>
