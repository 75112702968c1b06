; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local range(i64 0, -9223372036854775808) i64 @fn_largest(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %24

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %26

9:                                                ; preds = %26, %4
  %10 = phi i64 [ poison, %4 ], [ %44, %26 ]
  %11 = phi i64 [ 0, %4 ], [ %45, %26 ]
  %12 = phi i64 [ 0, %4 ], [ %44, %26 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %24, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %21, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %20, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %22, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds i64, ptr %1, i64 %15
  %19 = load i64, ptr %18, align 8, !tbaa !4
  %20 = tail call i64 @llvm.smax.i64(i64 %19, i64 %16)
  %21 = add nuw nsw i64 %15, 1
  %22 = add i64 %17, 1
  %23 = icmp eq i64 %22, %5
  br i1 %23, label %24, label %14, !llvm.loop !8

24:                                               ; preds = %9, %14, %2
  %25 = phi i64 [ 0, %2 ], [ %10, %9 ], [ %20, %14 ]
  ret i64 %25

26:                                               ; preds = %26, %7
  %27 = phi i64 [ 0, %7 ], [ %45, %26 ]
  %28 = phi i64 [ 0, %7 ], [ %44, %26 ]
  %29 = phi i64 [ 0, %7 ], [ %46, %26 ]
  %30 = getelementptr inbounds i64, ptr %1, i64 %27
  %31 = load i64, ptr %30, align 8, !tbaa !4
  %32 = tail call i64 @llvm.smax.i64(i64 %31, i64 %28)
  %33 = or disjoint i64 %27, 1
  %34 = getelementptr inbounds i64, ptr %1, i64 %33
  %35 = load i64, ptr %34, align 8, !tbaa !4
  %36 = tail call i64 @llvm.smax.i64(i64 %35, i64 %32)
  %37 = or disjoint i64 %27, 2
  %38 = getelementptr inbounds i64, ptr %1, i64 %37
  %39 = load i64, ptr %38, align 8, !tbaa !4
  %40 = tail call i64 @llvm.smax.i64(i64 %39, i64 %36)
  %41 = or disjoint i64 %27, 2
  %42 = getelementptr inbounds i64, ptr %1, i64 %41
  %43 = load i64, ptr %42, align 8, !tbaa !4
  %44 = tail call i64 @llvm.smax.i64(i64 %43, i64 %40)
  %45 = add nuw nsw i64 %27, 4
  %46 = add i64 %29, 4
  %47 = icmp eq i64 %46, %8
  br i1 %47, label %9, label %26, !llvm.loop !10
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"long", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
