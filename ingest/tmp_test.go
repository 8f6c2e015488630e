package ingest_test
import ("testing";"os";"fmt";"sort";"context";"strings"
"github.com/sextant/sextant/ingest")
func TestTmp(t *testing.T){
 r,err:=ingest.Path(context.Background(),os.Getenv("R"),ingest.Options{}); if err!=nil{t.Fatal(err)}
 sort.Slice(r.Imports,func(i,j int)bool{return len(r.Imports[i].Batch.Edges)>len(r.Imports[j].Batch.Edges)})
 n:=0; c:=map[string]int{}; ex:=map[string]string{}
 for i,im:=range r.Imports{ n+=len(im.Batch.Edges); if i<8{fmt.Println(len(im.Batch.Edges),len(im.Batch.Entities),im.Path)}
  for _,e:=range im.Batch.Entities{ c["E "+im.Format+" "+e.Type+" "+e.Properties.Get("job_type")+e.Properties.Get("materialized")+" "+e.Properties.Get("column_lineage")]++ }
  for _,g:=range im.Batch.Gaps{ m:=g.Message; if g.Code=="column_lineage"{_,m,_=strings.Cut(m,"known: "); m=m[:min(len(m),14)]}; if g.Code=="unresolved"&&len(m)>0{ex2:=m; m=g.Name[:min(5,len(g.Name))]; ex["G "+im.Format+" "+string(g.Code)+" "+m]=ex2}; k:="G "+im.Format+" "+string(g.Code)+" "+m[:min(len(m),80)]; c[k]+=g.Count(); if len(g.Sites)>0&&len(ex[k])<300{ex[k]+=" "+g.Sites[0].String()}}}
 fmt.Println(n); var ks []string; for k:=range c{ks=append(ks,k)}; sort.Strings(ks); for _,k:=range ks{ if k[0]=='E'||c[k]>2||!strings.Contains(k,"column_l"){fmt.Println(c[k],k,ex[k][:min(len(ex[k]),230)])}}
}
